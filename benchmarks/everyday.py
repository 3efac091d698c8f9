"""Every other public call, against the few lines of another library that it replaces.

Each case takes a multiple of the lecture's size, and returns our call as a function of the two
leading arguments, the table (response `y`), the peer as a function of (X, y), and how closely the
answers must agree. The peer always gets ready-made arrays, which flatters it beside a formula.
"""

from functools import partial

import numpy as np
import statsmodels.api as sm
from matplotlib.figure import Figure
from scipy.interpolate import make_smoothing_spline
from sklearn import metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.linear_model import ElasticNetCV, LinearRegression, LogisticRegression, RidgeCV
from sklearn.linear_model import OrthogonalMatchingPursuit as Pursuit
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import scale
from timing import arrays, gap, header, row, seconds, timed

import lecturelib as ll


def numbers(size, n=400, p=11):
    return ll.simulate_linear(n * size, p, n_true=4)


def classes(size, n=10_000, K=2):
    data = numbers(size, n, 4)
    noisy = data["y"] + np.random.default_rng(0).logistic(size=len(data))
    return data.assign(y=np.digitize(noisy, np.quantile(noisy, np.arange(1, K) / K)))


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def ols(size):
    def theirs(X, y):
        fit = sm.OLS(y, with_ones(X)).fit()
        return np.column_stack([fit.params, fit.bse, fit.tvalues, fit.pvalues, fit.conf_int()])

    return lambda a, b: ll.ols(a, b).summary(), numbers(size), theirs, 1e-9


def k_fold(size):
    folds = ll.fold_labels(400 * size)

    def theirs(X, y):
        scoring, cv = "neg_mean_squared_error", PredefinedSplit(folds)
        return -cross_val_score(LinearRegression(), X, y, cv=cv, scoring=scoring).mean()

    return lambda a, b: ll.cross_validate(ll.ols, a, b, cv=folds).error, numbers(size), theirs, 1e-9


def leave_one_out(size):
    def theirs(X, y):
        return np.mean(sm.OLS(y, with_ones(X)).fit().get_influence().resid_press ** 2)

    return lambda a, b: ll.cross_validate(ll.ols, a, b, cv="loo").error, numbers(size), theirs, 1e-9


def spline(size):
    """SciPy is handed the penalty, which we have to find from df."""
    data, grid = ll.simulate_curve(200 * size).sort_values("x"), np.linspace(1, 9, 50)
    lam = ll.spline("y ~ x", data, df=9).lam_

    def theirs(X, y):
        return make_smoothing_spline(X[:, 0], y, lam=lam)(grid)

    return lambda a, b: ll.spline(a, b, df=9).predict(grid), data, theirs, 1e-2


def backward(size):
    def theirs(X, y):
        kept, rss = list(range(X.shape[1])), []
        while kept:
            fit = sm.OLS(y, with_ones(X[:, kept])).fit()
            rss.append(fit.ssr)
            kept.pop(np.abs(fit.tvalues[1:]).argmin())
        return rss

    def ours(a, b):
        return ll.stepwise(a, b, direction="backward").table["rss"][:0:-1]

    return ours, numbers(size), theirs, 1e-9


def wide_forward(size):
    """Orthogonal matching pursuit is the nearest thing, though it does less at each step."""

    def theirs(X, y):
        Z = scale(X)
        return np.sum((y - Pursuit(n_nonzero_coefs=20).fit(Z, y).predict(Z)) ** 2)

    data = ll.simulate_linear(200, 2000 * size)
    return lambda a, b: ll.stepwise(a, b, max_size=20).table["rss"][20], data, theirs, 0.3


def ridge(size):
    """RidgeCV's default is leave-one-out by a shortcut, which is its quickest form."""
    lams = np.geomspace(100, 1e-4, 100)

    def theirs(X, y):
        return -RidgeCV(lams * len(y)).fit(scale(X), y).best_score_

    return (
        lambda a, b: ll.ridge(a, b, lams=lams).table["cv_error"].min(),
        numbers(size),
        theirs,
        0.02,
    )


def elastic_net(size):
    def theirs(X, y):
        cv = PredefinedSplit(ll.fold_labels(len(y)))
        return ElasticNetCV(cv=cv).fit(scale(X), y).mse_path_.mean(axis=1).min()

    return lambda a, b: ll.elastic_net(a, b).table["cv_error"].min(), numbers(size), theirs, 0.01


def logistic(size, K):
    def theirs(X, y):
        return (sm.Logit if K == 2 else sm.MNLogit)(y, with_ones(X)).fit(disp=False).bse.T

    return lambda a, b: ll.logistic(a, b).summary()["se"], classes(size, K=K), theirs, 1e-7


def predictor(method, estimator, tolerance, size, n=10_000):
    """Fit, then predict 1,000 rows."""
    regression = not hasattr(estimator, "predict_proba")
    data = numbers(size, n, 4) if regression else classes(size, n)
    table, new = data.head(1000), arrays(data.head(1000))[0]
    predict = "predict" if regression else "predict_proba"

    def ours(a, b):
        return getattr(method(a, b), predict)(table if isinstance(a, str) else new)

    return ours, data, lambda X, y: getattr(estimator.fit(X, y), predict)(new), tolerance


def roc(size):
    data = classes(size)[["x1", "y"]]

    def theirs(X, y):
        return metrics.auc(*metrics.roc_curve(y, X[:, 0])[:2])

    def ours(a, b):
        return (ll.roc(b["x1"], b["y"]) if isinstance(a, str) else ll.roc(a[:, 0], b)).auc

    return ours, data, theirs, 1e-9


def plain_bootstrap(size):
    data = ll.simulate_returns(100 * size).rename(columns={"Y": "y"})

    def share(rows):
        return rows["X"].std() / rows["y"].std()

    def theirs(X, y):
        rng = np.random.default_rng(0)
        return np.std(
            [share(data.sample(frac=1, replace=True, random_state=rng)) for _ in range(1000)]
        )

    return lambda a, b: ll.bootstrap(data, share).se, data, theirs, 0.15


def boundary(size):
    data = ll.simulate_classes(200 * size).replace({"y": {"A": 0, "B": 1}}).astype({"y": int})

    def drawn(ax):
        ax.figure.draw_without_rendering()
        return 1

    def theirs(X, y):
        ax, fit = Figure().subplots(), KNeighborsClassifier(10).fit(X, y)
        for method in ("contourf", "contour"):
            DecisionBoundaryDisplay.from_estimator(
                fit, X, ax=ax, grid_resolution=150, plot_method=method
            )
        ax.scatter(*X.T, c=y)
        return drawn(ax)

    return (
        lambda a, b: drawn(ll.plot_boundary(ll.knn(a, b, k=10), ax=Figure().subplots())),
        data,
        theirs,
        0,
    )


raw = {"standardize": False}
CASES = {
    "ols with its table (400 x 11): statsmodels": ols,
    "10-fold CV of ols: cross_val_score": k_fold,
    "leave-one-out: statsmodels' PRESS": leave_one_out,
    "smoothing spline (200): SciPy": spline,
    "backward stepwise: a statsmodels loop": backward,
    "forward stepwise (200 x 2,000): matching pursuit": wide_forward,
    "ridge with CV: RidgeCV": ridge,
    "elastic net with CV: ElasticNetCV": elastic_net,
    "logistic (10,000 x 4): Logit": partial(logistic, K=2),
    "multinomial: MNLogit": partial(logistic, K=3),
    "logistic, fit and predict: LogisticRegression": partial(
        predictor, ll.logistic, LogisticRegression(C=1e12), 1e-2
    ),
    "lda: scikit-learn": partial(predictor, ll.lda, LinearDiscriminantAnalysis(), 1e-3),
    "qda: scikit-learn": partial(predictor, ll.qda, QuadraticDiscriminantAnalysis(), 1e-3),
    "naive_bayes: GaussianNB": partial(predictor, ll.naive_bayes, GaussianNB(), 1e-3),
    "knn: scikit-learn": partial(predictor, partial(ll.knn, **raw), KNeighborsClassifier(), 1e-9),
    "knn_regression: scikit-learn": partial(
        predictor, partial(ll.knn_regression, **raw), KNeighborsRegressor(), 1e-9
    ),
    "roc: roc_curve and auc": roc,
    "DataFrame bootstrap (100): a loop over sample()": plain_bootstrap,
    "k-NN boundary plot (200): DecisionBoundaryDisplay": boundary,
}


def report(args):
    header(
        "call (lecture size): peer",
        "peer",
        "by arrays",
        "by formula",
        "peer, 10 x",
        "by arrays",
        "by formula",
    )
    agreed = True
    for name, case in CASES.items():
        if args.only not in name:
            continue
        cells = []
        for size in (1, 10):
            ours, data, theirs, tolerance = case(size)
            X, y = arrays(data)
            peer_time, want = timed(partial(theirs, X, y))
            cells.append(seconds(peer_time))
            for arguments in [(X, y), ("y ~ .", data)]:
                time, answer = timed(partial(ours, *arguments))
                same = bool(gap(answer, want) <= tolerance)
                agreed &= same
                cells.append(f"{peer_time / time:.2g}x" + ("" if same else " (DISAGREE)"))
        row(name, *cells)
    return agreed
