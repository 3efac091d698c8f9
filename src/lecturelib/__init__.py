"""Model selection and classification, as taught in two data mining lectures.

>>> import lecturelib as ll
>>> ll.best_subset("Balance ~ .", ll.load("credit")).best("bic")
4

Every function that fits takes `(formula, data)` or `(X, y)`.
"""

from difflib import get_close_matches
from importlib import import_module
from typing import Any

# Each name is imported on first use, so that a script pays only for what it calls.
_PUBLIC = {
    "datasets": "load read_hivdb simulate_hiv hiv_like_effects simulate_returns simulate_curve "
    "true_curve simulate_linear linear_effects",
    "models.linear": "ols OLS",
    "models.spline": "spline SmoothingSpline",
    "models.logistic": "logistic Logistic",
    "models.penalised": "PenalisedLinear PenalisedLogistic",
    "models.neighbours": "knn knn_regression KNN KNNRegression",
    "models.bayes": "bayes_classifier BayesClassifier",
    "models.mixtures": "simulate_classes true_classifier",
    "models.generative": "lda qda naive_bayes LDA QDA NaiveBayes",
    "models.portfolio": "allocation",
    "searches.cross_validation": "cross_validate fold_labels CrossValidation",
    "searches.tuning": "tune",
    "searches.search": "Search",
    "searches.subsets": "best_subset stepwise",
    "searches.shrinkage": "lasso ridge elastic_net",
    "searches.bootstrap": "bootstrap Bootstrap",
    "evaluation": "confusion_matrix expected_loss loss_by_cutoff roc calibration",
    "plots": "use_style plot_boundary plot_classes plot_stacked_histogram plot_conditional_density",
    "teaching": "slider quiz Question",
}
_HOME = {name: module for module, names in _PUBLIC.items() for name in names.split()}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name in ("plots", "homework"):
        return import_module(f"{__name__}.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOME:
        nearest = "".join(f" Did you mean {n!r}?" for n in get_close_matches(name, _HOME, n=1))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}.{nearest}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOME[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "plots"]
