from functools import partial

import numpy as np
import pandas as pd
import pytest

from lecturelib.datasets import (
    hiv_like_effects,
    linear_effects,
    load,
    simulate_curve,
    simulate_hiv,
    simulate_linear,
    simulate_returns,
    true_curve,
)

linear = partial(simulate_linear, p=12)
SIMULATORS = [simulate_hiv, simulate_returns, simulate_curve, linear]


@pytest.mark.parametrize("simulate", SIMULATORS)
def test_draws_are_labelled_and_repeatable(simulate):
    data = simulate(30)
    assert len(data) == 30
    assert data.attrs == {"simulated": True}
    assert data.equals(simulate(30, random_state=0))
    assert not data.equals(simulate(30, random_state=1))


@pytest.mark.parametrize("simulate", SIMULATORS)
@pytest.mark.parametrize("n", [0, -1, 2.5, "many", None, 10**10])
def test_a_bad_number_of_rows_is_refused(simulate, n):
    with pytest.raises(ValueError, match=r"\bn\b"):
        simulate(n)


@pytest.mark.parametrize(
    ("simulate", "name", "value"),
    [
        (simulate_hiv, "p", 0),
        (simulate_returns, "cov", 2),
        (simulate_returns, "var_x", 0),
        (simulate_returns, "var_y", -1),
        (simulate_returns, "var_y", np.inf),
        (simulate_curve, "noise", -1),
        (simulate_curve, "noise", np.nan),
        (simulate_curve, "noise", np.inf),
        (simulate_curve, "random_state", "seed"),
        (linear, "n_true", 13),
        (linear, "correlation", 1),
        (linear, "snr", 0),
    ],
)
def test_a_bad_argument_is_named(simulate, name, value):
    with pytest.raises(ValueError, match=rf"\b{name}\b"):
        simulate(20, **{name: value})


def test_returns_have_the_lectures_covariance():
    np.testing.assert_allclose(simulate_returns(200_000).cov(), [[1, 0.5], [0.5, 1.25]], atol=0.02)


def test_a_curve_without_noise_is_the_truth():
    data = simulate_curve(noise=0)
    np.testing.assert_array_equal(data["y"], true_curve(data["x"]))


@pytest.mark.parametrize(("correlation", "snr"), [(0.5, 2), (0, 1), (0.9, 5), (-0.7, 0.5)])
def test_linear_data_follows_its_stated_model(correlation, snr):
    data = simulate_linear(100_000, 8, 5, correlation=correlation, snr=snr)
    X, lags = data.drop(columns="y"), abs(np.arange(8) - np.arange(8)[:, None])
    np.testing.assert_allclose(X.cov(), float(correlation) ** lags, atol=0.02)
    signal = X @ linear_effects(8, 5)
    error = data["y"] - signal
    assert signal.var() / error.var() == pytest.approx(snr, rel=0.03)
    assert X.corrwith(error).abs().max() < 0.015


def test_no_true_predictors_gives_pure_noise():
    data = simulate_linear(50_000, 5, n_true=0)
    assert data["y"].std() == pytest.approx(1, abs=0.02)
    assert data.corr()["y"].drop("y").abs().max() < 0.02


def test_there_are_as_many_true_effects_as_asked_for():
    assert [linear_effects(17, k).sum() for k in range(18)] == list(range(18))


@pytest.mark.parametrize("draw", [partial(load, "hiv_like"), partial(simulate_hiv, 20_000)])
def test_hiv_like_resembles_the_real_table(draw):
    X = draw()
    y = X.pop("resistance")
    assert list(X) == list(hiv_like_effects().index)
    assert X.isin([0, 1]).all(axis=None)
    prevalence = X.mean().quantile([0.25, 0.5, 0.75, 1])
    np.testing.assert_allclose(prevalence, [0.002, 0.008, 0.055, 0.54], rtol=0.1, atol=0.0011)
    assert X.sum(axis=1).mean() == pytest.approx(11.4, abs=0.6)
    assert X.sum(axis=1).std() == pytest.approx(6.1, abs=0.6)
    assert 17 <= (np.triu(X.corr(), 1) > 0.5).sum() <= 30
    assert (y.mean(), y.std()) == pytest.approx((0.47, 0.42), abs=0.04)
    error = y - X @ hiv_like_effects()
    assert (error.mean(), error.std()) == pytest.approx((0, 0.2), abs=0.02)


def test_the_stored_table_is_the_default_draw():
    # If a new NumPy changes its random streams, keep the file: the chapters quote it.
    pd.testing.assert_frame_equal(load("hiv_like"), simulate_hiv())


def test_every_seed_samples_one_population():
    first, second = (simulate_hiv(20_000, random_state=seed) for seed in (1, 2))
    np.testing.assert_allclose(first.mean(), second.mean(), atol=0.02)


@pytest.mark.parametrize("p", [1, 50, 1200])
def test_other_numbers_of_mutations_keep_the_truth(p):
    X = simulate_hiv(2000, p)
    error = X.pop("resistance") - X @ hiv_like_effects(p)
    assert error.std() == pytest.approx(0.2, abs=0.015)
    assert X.any().all()
