import math
import pickle
from math import log

import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import lecturelib as ll

AUTO = ll.load("auto")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("log(mpg) ~ log(weight) * factor(origin)", "np.log(mpg) ~ np.log(weight) * C(origin)"),
        ("mpg ~ I(year^2) + sqrt(weight)", "mpg ~ I(year**2) + np.sqrt(weight)"),
        ("mpg ~ poly(year, 2, raw=TRUE)", "mpg ~ year + I(year**2)"),
        ("mpg ~ (year + weight + origin)^2", "mpg ~ (year + weight + origin)**2"),
        ("mpg ~ 0 + C(origin) + year", None),
        ("mpg ~ year - 1", None),
        ("mpg ~ cr(weight, df=4)", "mpg ~ cr(weight, df=4) - 1"),
        ("mpg ~ bs(weight, df=5) + C(origin, Treatment(2))", None),
        ("mpg ~ center(weight):year + I(weight > 3000)", None),
        ("mpg ~ . - name - origin - year", "mpg ~ " + " + ".join(AUTO.columns[1:6])),
    ],
)
def test_formulas_written_for_r_or_statsmodels(ours, theirs):
    want = smf.ols(theirs or ours, AUTO).fit().fittedvalues
    assert_allclose(ll.ols(ours, AUTO).predict(AUTO.iloc[::40]), want[::40], rtol=1e-7)


def test_the_users_functions_and_constants_follow_the_formula_into_folds_and_workers():
    def cube(x):
        return x**3

    formula, power = "mpg ~ cube(year) + I(math.pi * weight**power)", 2
    ready = AUTO.assign(a=cube(AUTO["year"]), b=math.pi * AUTO["weight"] ** power)
    want = ll.cross_validate(ll.ols, "mpg ~ a + b", ready).error
    for n_jobs in (1, 2):
        result = ll.cross_validate(lambda f, d: ll.ols(f, d), formula, AUTO, n_jobs=n_jobs)
        assert_allclose(result.error, want)


def test_an_imported_log_does_not_replace_the_formulas():
    fit = ll.ols("mpg ~ log(weight)", AUTO)
    assert_allclose(fit.predict(weight=3000), fit.coefs @ [1, log(3000)])


def test_a_fitted_formula_can_be_pickled():
    fit = ll.ols("mpg ~ ns(weight, 3) + C(origin) + I(math.e * year) + poly(horsepower, 2)", AUTO)
    assert_allclose(pickle.loads(pickle.dumps(fit)).predict(AUTO), fit.predict(AUTO))


def test_awkward_names_inside_transformations():
    odd = AUTO.rename(columns={"weight": "Room.Board", "year": "model year", "origin": "class"})
    fit = ll.ols("mpg ~ log(Room.Board) + model year + C(class) + Room.Board:`model year`", odd)
    plain = ll.ols("mpg ~ log(weight) + year + C(origin) + weight:year", AUTO)
    assert_allclose(fit.predict(odd), plain.predict(AUTO))


def test_splines_continue_beyond_the_data():
    beyond = {"weight": [6000, 7000, 8000]}
    assert np.isfinite(ll.ols("mpg ~ bs(weight, df=5)", AUTO).predict(beyond)).all()
    natural = ll.ols("mpg ~ ns(weight, df=4)", AUTO).predict(beyond)
    assert_allclose(np.diff(natural, 2), 0, atol=1e-9)


def test_a_subset_model_needs_only_its_own_columns():
    model = ll.best_subset("Balance ~ .", ll.load("credit")).select(size=2)
    assert_allclose(model.predict(Income=10, Rating=300), model.coefs @ [1, 10, 300])
    assert "optimistic" in repr(model.summary().round(2)) + model.summary()._repr_html_()


@pytest.mark.parametrize("factor", [1e200, 1e-200])
def test_columns_whose_squares_leave_the_floats(factor):
    scaled = AUTO.assign(weight=AUTO["weight"] * factor)
    fits = [ll.lasso("mpg ~ weight", d).select("min").predict(d) for d in (AUTO, scaled)]
    assert_allclose(*fits)


def test_inputs_are_never_modified():
    data, X = ll.load("credit"), AUTO[["weight", "year"]].to_numpy(dtype=float)
    X.setflags(write=False)
    for method in (ll.ols, ll.lasso, ll.ridge, ll.best_subset, ll.stepwise, ll.knn_regression):
        method("Balance ~ .", data)
        method(X, AUTO["mpg"])
    ll.bootstrap(data, lambda rows: rows.pop("Balance").mean(), n_resamples=5)
    assert data.equals(ll.load("credit"))
