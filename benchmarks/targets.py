"""The eight headline comparisons. Peers run at their defaults, on the same folds as ours."""

import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from scipy import stats
from sklearn.linear_model import LassoCV
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from timing import arrays, gap, header, row, seconds, timed

import lecturelib as ll


def in_r(args, method, X, y):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.bin"
        np.column_stack([X, y, ll.fold_labels(len(X))]).T.tofile(path)
        command = [args.rscript, Path(__file__).with_name("peers.R"), method, path, str(len(X))]
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        output = subprocess.run(command, env=one_thread, stdout=subprocess.PIPE, check=True).stdout
    time, *answer = map(float, output.split())
    return time, answer


def lasso(args, shape=None, logistic=False):
    """The answer is the least CV error. The peers stop early, so it agrees only loosely."""
    if shape:
        X, y = arrays(ll.simulate_linear(*shape, random_state=args.seed))
    else:
        hiv = (
            ll.read_hivdb(args.hiv, "ABC") if args.hiv else ll.simulate_hiv(random_state=args.seed)
        )
        X, y = arrays(hiv, "resistance")
    y, folds = y > np.median(y) if logistic else y, ll.fold_labels(len(X))
    peers = {"cv.glmnet": partial(in_r, args, "binomial" if logistic else "gaussian", X, y)}
    if not logistic:
        model = LassoCV(cv=PredefinedSplit(folds))
        peers["LassoCV"] = lambda: timed(lambda: model.fit(scale(X), y).mse_path_.mean(1).min())
    return lambda: ll.lasso(X, y, cv=folds).table["cv_error"].min(), peers, 0.02


def best_subset(args):
    X, y = arrays(ll.simulate_linear(1000, 40, random_state=args.seed))
    peers = {"leaps": partial(in_r, args, "leaps", X, y)}
    return lambda: ll.best_subset(X, y).table["rss"][1:], peers, 1e-9


def bootstrap(args):
    returns, options = ll.load("portfolio"), {"n_resamples": 100_000, "vectorized": True}

    def alpha(x, y, axis):
        return ll.allocation({"X": x, "Y": y})

    def scipy():
        columns = returns["X"].to_numpy(), returns["Y"].to_numpy()
        result = stats.bootstrap(columns, alpha, paired=True, method="percentile", **options)
        return result.confidence_interval

    def ours():
        return ll.bootstrap(returns, ll.allocation, random_state=args.seed, **options).interval()

    return ours, {"scipy.stats.bootstrap": partial(timed, scipy)}, 0.01


def neighbours(args):
    X, y = arrays(ll.simulate_classes(10_000, random_state=args.seed))
    y, folds, ks = y == "B", ll.fold_labels(len(X)), range(1, 101)
    grid = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": ks}, cv=PredefinedSplit(folds))

    def theirs():  # only odd k are compared, since tied votes are settled differently
        return 1 - grid.fit(scale(X), y).cv_results_["mean_test_score"][::2]

    def ours():
        return ll.tune(ll.knn, X, y, k=ks, cv=folds).table["cv_error"][::-2]

    return ours, {"GridSearchCV": partial(timed, theirs)}, 0.01


def logistic(args):
    X, y = arrays(ll.simulate_linear(1_000_000, 20, random_state=args.seed))
    y = (y > 0).astype(int)

    def theirs():
        return sm.Logit(y, sm.add_constant(X)).fit(disp=False).bse

    return lambda: ll.logistic(X, y).summary()["se"], {"Logit": partial(timed, theirs)}, 1e-7


CASES = {
    "lasso path, 10-fold CV, HIV": (lasso, 5),
    "lasso path, 10-fold CV, 100,000 x 100": (partial(lasso, shape=(100_000, 100)), 5),
    "lasso path, 10-fold CV, 200 x 20,000": (partial(lasso, shape=(200, 20_000)), 2),
    "logistic lasso, 10-fold CV, HIV split at the median": (partial(lasso, logistic=True), 2),
    "best subset of every size, 1,000 x 40": (best_subset, 200),
    "bootstrap of alpha, 100,000 resamples": (bootstrap, 2),
    "k = 1 to 100 by 10-fold CV, 10,000 x 2": (neighbours, 50),
    "logistic fit with SEs, 1,000,000 x 20": (logistic, 3),
}


def report(args):
    header("work", "lecturelib", "peers", "speed-up", "target", "gap in answers")
    agreed = True
    for name, (case, target) in CASES.items():
        if args.only not in name:
            continue
        ours, peers, tolerance = case(args)
        time, answer = timed(ours)
        results = {peer: run() for peer, run in peers.items()}
        ratio = min(theirs for theirs, _ in results.values()) / time
        worst = max(gap(answer, theirs) for _, theirs in results.values())
        agreed &= bool(worst <= tolerance)
        row(
            name,
            seconds(time),
            ", ".join(f"{peer} {seconds(theirs)}" for peer, (theirs, _) in results.items()),
            f"{ratio:.3g}x",
            f"{target}x" + ("" if ratio >= target else " (missed)"),
            f"{worst:.0e}" + ("" if worst <= tolerance else " (DISAGREE)"),
        )
    return agreed
