"""Ordinary inputs on which other tools go wrong in silence, tried on every function they reach."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression

import lecturelib as ll


def chosen(search, rule, **options):
    return lambda a, b: search(a, b, **options).select(rule)


REGRESSORS = {
    "ols": ll.ols,
    "knn_regression": ll.knn_regression,
    "best_subset": chosen(ll.best_subset, "cp", cv=3),
    "forward": chosen(ll.stepwise, "cp", cv=3),
    "backward": chosen(ll.stepwise, "cp", direction="backward", cv=3),
    "both": chosen(ll.stepwise, "cp", direction="both", by="term", cv=3),
    "lasso": chosen(ll.lasso, "min", cv=3),
    "ridge": chosen(ll.ridge, "min", cv=3),
    "elastic_net": chosen(ll.elastic_net, "min", cv=3),
    "tune": chosen(partial(ll.tune, ll.knn_regression), "min", k=[3, 9], cv=3),
}
CLASSIFIERS = {
    "logistic": ll.logistic,
    "knn": ll.knn,
    "lda": ll.lda,
    "qda": ll.qda,
    "naive_bayes": ll.naive_bayes,
    "logistic stepwise": chosen(ll.stepwise, "loglik_aic", cv=3),
    "logistic lasso": chosen(ll.lasso, "min", cv=3, lams=[0.1, 0.01]),
    "logistic ridge": chosen(ll.ridge, "min", cv=3, lams=[0.1, 0.01]),
    "tune knn": chosen(partial(ll.tune, ll.knn), "min", k=[3, 9], cv=3),
}
FITTERS = REGRESSORS | CLASSIFIERS
SCORERS = {
    "cross_validate": partial(ll.cross_validate, ll.ols),
    "cross_validate a function": partial(ll.cross_validate, lambda a, b: ll.ols(a, b)),
}
every_fitter = pytest.mark.parametrize("name", FITTERS)
everything = pytest.mark.parametrize("name", FITTERS | SCORERS)
every_classifier = pytest.mark.parametrize("name", CLASSIFIERS)


def table(name, n=90):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"a": rng.normal(size=n), "b": rng.integers(0, 40, n)})
    data["g"] = rng.choice(["north", "south", "west"], n)
    y = data["a"] + data["b"] / 12 + 1.5 * (data["g"] == "west") + rng.normal(size=n)
    return data.assign(y=np.where(y > 2, "Yes", "No") if name in CLASSIFIERS else y)


def run(name, first, second):
    return (FITTERS | SCORERS)[name](first, second)


def outputs(model, new):
    return model.predict_proba(new) if hasattr(model, "classes_") else model.predict(new)


def assert_same_fit(name, changed, atol=1e-7):
    clean = table(name)
    expected = outputs(run(name, "y ~ .", clean), clean)
    assert expected.std(axis=0).min() > 0.05
    assert_allclose(outputs(run(name, "y ~ .", changed), changed), expected, atol=atol)


@pytest.mark.parametrize(("no", "yes"), [("No", "Yes"), (False, True), (1, 2), (0.0, 1.0)])
def test_the_second_class_is_modelled_without_a_penalty(no, yes):
    x, y = [0, 0, 0, 1, 1, 1], [no, no, yes, no, yes, yes]
    fit = ll.logistic(x, y)
    assert_allclose(fit.coefs.iloc[1], np.log(4))
    assert f"= {yes})" in repr(fit)
    assert_allclose(ll.logistic(x, y, positive=no).coefs.iloc[1], -np.log(4))
    ordered = pd.Categorical(y, categories=[yes, no])
    assert_allclose(ll.logistic(x, ordered).coefs.iloc[1], -np.log(4))
    assert_allclose(ll.logistic(x, ordered).probabilities([1])[yes], 2 / 3)
    path = ll.ridge(x, y, family="logistic", positive=no, lams=[1e-9], cv=None)
    assert_allclose(path.coefs.iloc[0, 1], -np.log(4), rtol=1e-5)
    assert_allclose(path.select(lam=1e-9).probabilities([1])[yes], 2 / 3, rtol=1e-5)


def test_the_intercept_is_not_penalised():
    fit = ll.lasso([-1, 1, -1, 1], [9, 11, 9, 11], lams=[2], cv=None).select(lam=2)
    assert fit.coefs.tolist() == [10, 0]


@pytest.mark.parametrize("grid", [[0.1, 1, 10], [10, 0.1, 1]])
def test_the_one_se_rule_moves_towards_the_simpler_model(grid):
    class Constant:
        def __init__(self, formula, data, lam):
            self.lam = lam

        def predict(self, new):
            return np.full(len(new), {0.1: 9.4, 1: 9.0, 10: 9.1}[self.lam])

    search = ll.tune(
        lambda formula, data, lam: Constant(formula, data, lam),
        "y ~ 1",
        {"y": [-0.5, 0.5]},
        lam=grid,
        cv=2,
        loss=lambda y, guess: y + guess,
    )
    assert_allclose(search.table["cv_se"], 0.5)
    assert (search.select("min").lam, search.select("1se").lam) == (1, 10)


def test_rows_sorted_by_the_response():
    default = ll.load("default")
    errors = [
        ll.cross_validate(ll.logistic, "default ~ balance", rows).error
        for rows in (default, default.sort_values("default"))
    ]
    assert_allclose(*errors, atol=0.001)


def test_selection_cannot_find_signal_in_noise():
    noise = ll.simulate_linear(50, 500, n_true=0)
    for search in (
        ll.stepwise("y ~ .", noise, cv=10, max_size=10),
        ll.best_subset("y ~ .", noise, cv=5, max_size=2),
    ):
        assert search.table["cv_error"].iloc[-1] > search.table["cv_error"].iloc[0]
        assert search.select("1se").variables == []


@pytest.mark.parametrize(
    "y", [[0, 1, 0, 1, 1, 1, 1, 1], [0, 0, 0, 0, 1, 1, 1, 1], [0, 1, 2, 2, 0, 1, 1, 0]]
)
def test_separation_is_explained(y):
    data = {"x": [0, 0, 0, 0, 1, 1, 1, 1], "z": [1, 2, 2, 1, 3, 1, 2, 3], "y": y}
    for fit in (ll.logistic, partial(ll.cross_validate, ll.logistic, cv=2)):
        with pytest.raises(ValueError, match=r"separated by 'x'.*ll\.ridge or ll\.lasso"):
            fit("y ~ x", data)
    assert np.isfinite(ll.ridge("y ~ .", data, family="logistic", cv=None).coefs).all(axis=None)


def test_separation_by_a_combination_or_a_rare_level():
    data = table("logistic", 3000)
    with pytest.raises(ValueError, match="separated by 'a', 'b'"):
        ll.logistic("y ~ a + b", data.assign(y=data["a"] + data["b"] / 12 > 1.5))
    data.loc[data.index[data["y"] == "Yes"][:2], "g"] = "zone"
    for fit in (ll.logistic, partial(ll.stepwise, direction="backward")):
        with pytest.raises(ValueError, match=r"separated by 'g\[T.zone\]':"):
            fit("y ~ .", data)


def test_forward_selection_of_classes_ends_before_a_separated_model():
    wide = ll.simulate_linear(40, 60, n_true=1)
    search = ll.stepwise("I(y > 0) ~ .", wide, cv=2)
    assert "ends early" in repr(search)
    assert search.select(size=1).variables == [ll.linear_effects(60, 1).idxmax()]
    with pytest.raises(ValueError, match="still improving.*separated"):
        search.select("aic")
    with pytest.raises(ValueError, match="separated by 'x'"):
        ll.stepwise("y ~ x", {"x": [1, 2, 3, 4], "y": [0, 0, 1, 1]})


@pytest.mark.parametrize("far", [1e4, 1e6])
def test_one_far_point_on_its_own_side_changes_nothing(far):
    data = table("logistic")
    x, y = data["a"].to_numpy(), (data["y"] == "Yes").to_numpy()
    assert_allclose(ll.logistic([*x, far], [*y, True]).coefs, ll.logistic(x, y).coefs, rtol=1e-5)


@pytest.mark.parametrize(
    "search", [ll.best_subset, ll.stepwise, partial(ll.stepwise, direction="backward")]
)
def test_subsets_of_a_raw_cubic_in_the_year(search):
    data = table("ols").assign(year=2015 + np.arange(90) % 8)
    data["y"] += (data["year"] - 2018.5) ** 3
    cubic = "y ~ year + I(year^2) + I(year^3)"
    assert_allclose(search(cubic, data).table["r2"][3], ll.ols(cubic, data).r2_, rtol=1e-6)


def test_strong_but_overlapping_classes_still_fit():
    x = np.linspace(-1, 1, 2000)
    y = x > 0
    y[[998, 1001]] = y[[1001, 998]]
    fit = ll.logistic(x, y)
    assert fit.coefs["x1"] > 300
    assert abs((y - fit.predict_proba(x)[:, 1]) @ x) < 1e-9


@every_fitter
def test_columns_are_matched_by_name(name):
    data = table(name)
    shuffled = data[["g", "b", "a"]].assign(extra=np.nan)
    for model in (run(name, "y ~ .", data), run(name, data[["a", "b", "g"]], data["y"])):
        assert_allclose(outputs(model, shuffled), outputs(model, data))
        with pytest.raises(ValueError, match="needs the column 'a'"):
            model.predict(data.drop(columns="a"))


@everything
def test_x_and_y_with_different_indexes(name):
    data = table(name)
    with pytest.raises(ValueError, match="different indexes"):
        run(name, data[["a", "b"]], data["y"].sort_values())


@every_fitter
def test_repeated_index_labels(name):
    assert_same_fit(name, table(name).set_axis(["same"] * 90))


def test_resamples_of_repeated_labels_keep_their_size():
    result = ll.bootstrap(ll.load("auto").set_index("name"), len, n_resamples=20)
    assert (result.replicates == 392).all()


def test_tied_distances_share_the_votes():
    assert ll.knn([-1, 1], [0, 1], k=1).predict_proba([0]).tolist() == [[0.5, 0.5]]
    assert_allclose(ll.knn([0.1, 0.3], [0, 1], k=1).predict_proba([0.2]), 0.5)
    assert_allclose(ll.knn_regression([0, -1, 1, 1], [6, 0, 3, 3], k=2).predict([0]), 4)


@pytest.mark.parametrize("labels", [["a", "b"], ["b", "a"], [1, 0]])
def test_a_tied_vote_goes_to_the_nearer_point(labels):
    assert ll.knn([0, 9], labels, k=2).predict([0, 8]).tolist() == labels


@every_fitter
def test_large_offsets_and_scales(name):
    data = table(name)
    assert_same_fit(name, data.assign(a=data["a"] * 1e7, b=data["b"] + 1e9), atol=1e-6)


def test_a_raw_cubic_and_a_shifted_spline():
    auto = ll.load("auto")
    fit = ll.ols("mpg ~ horsepower + I(horsepower^2) + I(horsepower**3)", auto)
    assert round(fit.rss_ / len(auto), 2) == 18.94
    x, y = auto["horsepower"], auto["mpg"]
    assert_allclose(ll.spline(x + 1e9, y).predict(x + 1e9), ll.spline(x, y).predict(x))


@everything
@pytest.mark.parametrize(
    ("column", "bad"), [("a", np.nan), ("a", np.inf), ("g", None), ("g", " "), ("y", None)]
)
def test_missing_values_are_counted(name, column, bad):
    data = table(name)
    data.loc[[3, 40, 77], column] = bad
    with pytest.raises(ValueError, match=f"90 rows: 3 in '{column}'"):
        run(name, "y ~ .", data)


@every_fitter
def test_missing_values_in_unused_columns_do_not_matter(name):
    data = table(name).assign(unused=np.nan)
    model = run(name, "y ~ . - unused", data)
    assert np.isfinite(outputs(model, data)).all()
    with pytest.raises(ValueError, match="1 in 'a'"):
        model.predict(data.assign(a=[np.nan, *data["a"][1:]]))


def test_the_bootstrap_counts_missing_values():
    returns = ll.load("portfolio").assign(unused=np.nan)
    assert ll.bootstrap(returns, ll.allocation, n_resamples=20).se > 0
    returns.loc[4, "X"] = np.nan
    for data, statistic in [
        (returns, ll.allocation),
        (returns, lambda d: d["X"].mean()),
        (returns["X"], np.mean),
    ]:
        with pytest.raises(ValueError, match="1 in 'X'"):
            ll.bootstrap(data, statistic)
    assert ll.bootstrap(returns["X"], np.mean, allow_missing=True, n_resamples=20).se > 0


@everything
@pytest.mark.parametrize("bad", ["?", "1,200", "3,5"])
def test_numbers_read_as_text(name, bad):
    data = table(name).astype({"b": str})
    data.loc[5, "b"] = bad
    with pytest.raises(ValueError, match="'b' looks like numbers") as caught:
        run(name, "y ~ .", data)
    assert repr(bad) in str(caught.value)


@pytest.mark.parametrize("name", REGRESSORS | SCORERS)
def test_a_response_read_as_text(name):
    data = table(name).astype({"y": str})
    data.loc[5, "y"] = "?"
    with pytest.raises(ValueError, match=r"'y' looks like numbers.*'\?'"):
        run(name, "y ~ .", data)


@everything
def test_an_identifier_among_the_predictors(name):
    with pytest.raises(ValueError, match="'who' has 90 different labels.*identifier"):
        run(name, "y ~ .", table(name).assign(who=[f"person {i}" for i in range(90)]))


@everything
@pytest.mark.parametrize("spelling", ["West", "west "])
def test_levels_that_differ_by_case_or_spaces(name, spelling):
    data = table(name)
    data.loc[0, "g"] = spelling
    with pytest.raises(ValueError, match="'g' has labels that differ only in case"):
        run(name, "y ~ .", data)


@every_classifier
def test_classes_that_differ_by_case_or_spaces(name):
    data = table(name)
    data.loc[[0, 1], "y"] = ["yes", "Yes "]
    with pytest.raises(ValueError, match="'y' has labels that differ only in case"):
        run(name, "y ~ .", data)


@every_fitter
@pytest.mark.parametrize(
    "names", [["Room.Board", "credit limit", "class"], ["größe", "2 + (b)", "a-b:c"]]
)
def test_awkward_column_names(name, names):
    assert_same_fit(name, table(name).set_axis([*names, "y"], axis=1))


@every_fitter
def test_pandas_own_types(name):
    data = table(name)
    assert_same_fit(name, data.convert_dtypes())
    assert_same_fit(name, data.convert_dtypes(dtype_backend="pyarrow"))
    assert_same_fit(name, data.astype(object))
    data["g"] = pd.Categorical(data["g"], ["east", "north", "south", "west"])
    if name in CLASSIFIERS:
        data["y"] = pd.Categorical(data["y"], ["Maybe", "No", "Yes"])
        assert_same_fit(name, data)
        data["y"] = (data["y"] == "Yes").astype("boolean")
    assert_same_fit(name, data)


@everything
@pytest.mark.parametrize("extra", ["constant", "copy", "one level"])
def test_constant_or_duplicated_columns(name, extra):
    data = table(name)
    data["extra"] = {"constant": 0.1, "copy": data["a"], "one level": "only"}[extra]
    if name in ("ols", "logistic", *SCORERS):
        with pytest.raises(ValueError, match="'extra'.*'a'" if extra == "copy" else "'extra'"):
            run(name, "y ~ .", data)
    else:
        assert outputs(run(name, "y ~ .", data), data).std(axis=0).min() > 0.05


@pytest.mark.parametrize("name", [*REGRESSORS, *SCORERS, "logistic lasso", "tune knn"])
@pytest.mark.parametrize("level", ["aardvark", "zebra"])
def test_a_rare_level_or_column_in_one_fold(name, level):
    data = table(name).assign(rare=np.arange(90) == 7)
    data.loc[11, "g"] = level
    result = run(name, "y ~ .", data)
    assert np.isfinite(result.error if name in SCORERS else outputs(result, data)).all()


@pytest.mark.parametrize(
    "formula", ["y ~ .", "y ~ ns(a, df=2) + g", "y ~ a + C(g)", "y ~ a + C(c)"]
)
@pytest.mark.parametrize("cv", [5, "loo"])
def test_a_rare_level_does_not_stop_any_cross_validation(formula, cv):
    data = table("ols", 30).assign(c=[9, *[1, 2] * 14, 1])
    data.loc[11, "g"] = "zebra"
    for procedure in (ll.ols, lambda f, d: ll.ols(f, d), LinearRegression(), ll.knn_regression):
        assert ll.cross_validate(procedure, formula, data, cv=cv).error < 3 * data["y"].var()


@pytest.mark.parametrize("method", [ll.logistic, ll.lda, ll.naive_bayes, ll.knn])
def test_a_rare_level_does_not_stop_cross_validating_a_classifier(method):
    data = table("logistic")
    data.loc[[data["y"].idxmin(), data["y"].idxmax()], "g"] = "zebra"
    assert ll.cross_validate(method, "y ~ .", data).error < 0.4


def test_more_columns_than_rows():
    wide = ll.simulate_linear(50, 200, n_true=2, snr=10)
    for search in (ll.lasso, ll.ridge, ll.elastic_net, partial(ll.stepwise, cv=5)):
        assert search("y ~ .", wide).select("min").predict(wide).shape == (50,)
    for refused in (
        ll.ols,
        partial(ll.cross_validate, ll.ols),
        partial(ll.stepwise, direction="backward"),
        partial(ll.stepwise, criterion="cp"),
        chosen(ll.stepwise, "cp"),
        chosen(ll.best_subset, "bic", max_size=2),
        lambda f, d: ll.logistic(f, d.assign(y=d["y"] > 0)),
    ):
        with pytest.raises(ValueError, match=r"ll\.lasso"):
            refused("y ~ .", wide)
    with pytest.raises(ValueError, match="fits the noise"):
        ll.stepwise("y ~ .", wide).select("loglik_bic")


@every_fitter
@pytest.mark.parametrize("formula", ["y ~ .", "y ~ I(2 * a) + b + g"])
def test_an_unseen_level(name, formula):
    data = table(name)
    with pytest.raises(ValueError, match="'g' has 'east', which the model never saw"):
        run(name, formula, data).predict(data.assign(g="east"))


def test_an_unseen_level_of_a_number_called_categorical():
    auto = ll.load("auto")
    with pytest.raises(ValueError, match="'cylinders' has 7, which the model never saw"):
        ll.ols("mpg ~ factor(cylinders)", auto).predict(cylinders=[7])


@every_classifier
def test_one_class(name):
    with pytest.raises(ValueError, match="only one class, 'No'"):
        run(name, "y ~ .", table(name).assign(y="No"))


def test_too_few_rows():
    data = table("knn", 12)
    for search in (ll.lasso, ll.stepwise, partial(ll.cross_validate, ll.knn)):
        with pytest.raises(ValueError, match="more folds than the 12 rows"):
            search("y ~ a", data, cv=13)
        with pytest.raises(ValueError, match="'Yes' of 'y' has only one row"):
            search("y ~ a", data.assign(y=["Yes"] + ["No"] * 11), cv=3)
    with pytest.raises(ValueError, match="k=13 is more than the 12 rows"):
        ll.knn("y ~ a", data, k=13)
    with pytest.raises(ValueError, match="k=10 is more than the 8 rows"):
        ll.tune(ll.knn, "y ~ a", data, k=[1, 10], cv=3)


def test_tied_x_in_a_spline():
    fit = ll.spline([1, 2, 2, 3, 4, 5], [1, 3, 2, 5, 4, 4], df=3)
    for beyond in ([-5, -2, 1], [5, 8, 11]):
        assert_allclose(np.diff(fit.predict(beyond), 2), 0, atol=1e-12)
    nearly = ll.spline([1, 2, 2 + 1e-7, 3, 4, 5], [1, 3, 2, 5, 4, 4], df=3)
    assert_allclose(nearly.predict([0, 2.5, 9]), fit.predict([0, 2.5, 9]), atol=1e-5)


@pytest.mark.parametrize("method", ["percentile", "basic", "normal", "bca"])
def test_a_bootstrap_of_equal_values(method):
    assert ll.bootstrap(np.ones(10), np.mean).interval(method=method) == (1, 1)


def test_failed_resamples_are_counted_and_reported():
    def fragile(x):
        return 1 / int(x[0] != 99) * x.mean()

    with pytest.warns(UserWarning, match="resamples failed.*ZeroDivisionError"):
        result = ll.bootstrap(np.arange(100), fragile, n_resamples=2000)
    assert 5 < result.n_failed == 2000 - len(result.replicates) < 40
    assert f"{result.n_failed} resamples failed" in repr(result)
    with pytest.raises(ValueError, match="not a fair sample"):
        ll.bootstrap(np.arange(100), lambda x: 1 / int(len(set(x)) == 100))


def test_a_hopeless_search_is_refused():
    with pytest.raises(ValueError, match=r"1\.6e\+60 models.*max_size.*ll\.stepwise or ll\.lasso"):
        ll.best_subset("y ~ .", ll.simulate_linear(500, 200))
