"""The lectures' own results, recomputed from the data."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import lecturelib as ll

DEFAULT = ll.load("default")


def as_printed(text):
    """Equal to any number that rounds to this one."""
    return pytest.approx(float(text), abs=0.5001 * 10.0 ** -len(text.partition(".")[2]))


def test_credit_subsets():
    credit = ll.load("credit")
    best, forward = ll.best_subset("Balance ~ .", credit), ll.stepwise("Balance ~ .", credit)
    first = [["Rating"], ["Income", "Rating"], ["Income", "Rating", "Student[T.Yes]"]]
    assert (
        best.table["variables"][1:4].tolist() == forward.table["variables"][1:4].tolist() == first
    )
    assert best.table["variables"][4] == ["Income", "Limit", "Cards", "Student[T.Yes]"]
    assert forward.moves[3] == "+ Limit"
    assert (best.best("cp"), best.best("bic"), forward.best("bic")) == (6, 4, 5)


def test_portfolio():
    result = ll.bootstrap(ll.load("portfolio"), ll.allocation, n_resamples=200_000, vectorized=True)
    assert (result.estimate, result.se) == (as_printed("0.57583"), as_printed("0.091"))
    assert result.interval() == pytest.approx((0.407, 0.762), abs=0.003)  # Monte Carlo error


def test_simulation_from_the_truth():
    returns = ll.simulate_returns(100 * 20_000)
    alphas = ll.allocation(returns.to_numpy().reshape(-1, 100, 2))
    assert (alphas.mean(), alphas.std()) == pytest.approx((0.6, 0.081), abs=0.002)


@pytest.mark.parametrize(
    ("terms", "estimates", "ses"),
    [
        ("balance", "-10.6513 0.005499", "0.3612 0.000220"),
        ("student", "-3.5041 0.4049", "0.0707 0.1150"),
        (
            "balance + income + student",
            "-10.8690 0.005737 0.00000303 -0.6468",
            "0.4923 0.0002 0.0000082 0.2363",
        ),
    ],
)
def test_default_tables(terms, estimates, ses):
    table = ll.logistic(f"default ~ {terms}", DEFAULT).summary()
    assert table["estimate"].tolist() == [as_printed(value) for value in estimates.split()]
    assert table["se"].tolist() == [as_printed(value) for value in ses.split()]


def test_default_probabilities_odds_and_counts():
    fit = ll.logistic("default ~ balance", DEFAULT)
    found = fit.probabilities(balance=[1000, 2000])["Yes"].tolist()
    assert found == [as_printed("0.00575"), as_printed("0.58577")]
    assert fit.odds_ratios(per={"balance": 100}).iloc[0, 0] == as_printed("1.73307")
    counts = pd.crosstab(DEFAULT["student"], DEFAULT["default"]).to_numpy()
    assert counts.tolist() == [[6850, 206], [2817, 127]]


def test_the_linear_fit_to_default():
    fit = ll.ols("I(default == 'Yes') ~ balance", DEFAULT)
    assert -fit.coefs["Intercept"] / fit.coefs["balance"] == as_printed("579")
    assert fit.predict(DEFAULT).max() == as_printed("0.27")


def test_neil():
    heights = {"American": norm(178.2, 4.7), "Canadian": norm(173, 3.3)}
    bayes = ll.bayes_classifier(heights, prior={"American": 0.85, "Canadian": 0.15})
    assert bayes.predict_proba([171])[0, 0] == as_printed("0.5966")
    assert bayes.predict_proba(np.linspace(140, 210, 7001))[:, 0].min() == as_printed("0.543")
