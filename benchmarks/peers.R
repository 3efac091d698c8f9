# Time one R peer. Arguments: method, file of doubles (the columns of X, then y, then folds), n.
# Prints the CPU seconds and then the answer.
suppressPackageStartupMessages({library(glmnet); library(leaps)})
args <- commandArgs(trailingOnly = TRUE)
table <- matrix(readBin(args[2], "double", file.size(args[2]) / 8), nrow = as.integer(args[3]))
p <- ncol(table) - 2
X <- table[, 1:p]; y <- table[, p + 1]; folds <- table[, p + 2] + 1

run <- if (args[1] == "leaps") {
  function() summary(regsubsets(X, y, nvmax = p, really.big = TRUE))$rss
} else {
  function() min(cv.glmnet(X, y, family = args[1], foldid = folds)$cvm)
}
times <- c()
while (length(times) < 2 || (length(times) < 12 && sum(times) < 1)) {
  times <- c(times, sum(system.time(answer <- run())[1:2]))
  if (times[1] > 5) break
}
cat(format(c(min(times), answer), digits = 15), "\n")
