"""Logistic regression for two classes or more, by maximum likelihood."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..display import Table
from ..inputs.accidents import refuse
from ..inputs.arguments import choice, listing, number
from ..inputs.problem import Design
from ..kernels.least_squares import invert
from ..kernels.likelihood import softmax
from ..kernels.newton import maximise
from .base import Classifier
from .decisions import Prediction
from .inference import Basis, Inference, full_rank_basis, with_intercept


def logistic(formula: Any, data: Any, *, positive: Any = None) -> "Logistic":
    """Fit `log(p / (1 - p)) = b0 + x'b` by maximum likelihood, with no penalty.

    With more than two classes, each class has such an equation against the first.

    Parameters
    ----------
    formula, data
        A formula and a table, or the predictors X and the response y. Terms such as
        `ns(x, df=3)` give an additive model.
    positive : optional
        The class whose probability is p. By default the second, in sorted order or in a
        categorical's own order.

    Raises
    ------
    ValueError
        If the classes are separated, so that the likelihood has no maximum.

    Examples
    --------
    >>> import lecturelib as ll
    >>> fit = ll.logistic("default ~ balance", ll.load("default"))
    >>> fit.coefs.round(4).to_dict()
    {'Intercept': -10.6513, 'balance': 0.0055}
    >>> fit.probabilities(balance=[1000, 2000])["Yes"].round(3).tolist()
    [0.006, 0.586]
    """
    return Logistic(positive=positive)._fitted(formula, data)


def class_probabilities(eta: np.ndarray, positive: int) -> Prediction:
    """From log-odds of the positive class, or scores of all classes, along the first axis."""
    if len(eta) == 1:
        eta = np.concatenate([np.zeros(eta.shape), eta][:: 1 if positive else -1])
    return Prediction.likeliest(np.moveaxis(softmax(eta, baseline=False)[0], 0, -1), positive)


class Logistic(Inference, Classifier):
    """Logistic regression as a scikit-learn estimator; see `logistic`.

    Attributes
    ----------
    loglik_, deviance_ : float
        The maximised log-likelihood, and -2 times it.
    """

    _title = "Logistic regression"
    _unpenalised = True

    def __init__(self, *, positive: Any = None, formula: str | None = None) -> None:
        self.positive, self.formula = positive, formula

    def _learn(self, design: Design) -> None:
        Y, basis = design.y.indicators(), full_rank_basis(design)
        Y = Y[1:] if len(Y) > 1 else Y
        fit = maximise(_orthonormal(basis), Y)
        flat = not fit.converged or np.linalg.cond(fit.information) > 1e7
        if flat and not _separated(design, basis, Y) and not fit.converged:
            fit = maximise(_orthonormal(basis), Y, fit.coefs, patient=True)
            if not fit.converged:
                raise ValueError(
                    f"The fit did not converge: the classes of {design.y.name!r} are almost "
                    "separated, or one value dwarfs the rest of its column. Look for outliers, "
                    "or use ll.ridge or ll.lasso."
                )

        curvatures, axes = np.linalg.eigh(fit.information)
        root = np.kron(basis.to_coefs, np.eye(len(Y))) @ axes
        self.covariance_ = root / np.maximum(curvatures, 1e-100) @ root.T
        self.coefs_ = basis.to_coefs @ (fit.coefs[:, 0] if len(Y) == 1 else fit.coefs)
        self.loglik_, self.deviance_ = fit.loglik, -2 * fit.loglik

    def log_odds(self, new: Any = None, **columns: Any) -> np.ndarray:
        """`b0 + x'b` for new rows; with more classes, a column for each but the first."""
        return with_intercept(self.coefs_, self._matrix(new, columns))

    def _prediction(self, X: np.ndarray) -> Prediction:
        eta = with_intercept(self.coefs_, X).T
        eta = eta[None] if eta.ndim == 1 else np.vstack([np.zeros(len(X)), eta])
        return class_probabilities(eta, self._positive)

    @property
    def coefs(self) -> Any:
        """The coefficients in the data's units, the intercept first.

        With more than two classes, a column for each class; the baseline's holds zeros.
        """
        if self.coefs_.ndim == 1:
            return self._by_name(self.coefs_)
        columns = [np.zeros(len(self.coefs_)), *self.coefs_.T]
        return pd.concat(map(self._by_name, columns), axis=1, keys=self.classes_.tolist())

    def summary(self, *, level: float = 0.95) -> pd.DataFrame:
        """Each coefficient with its standard error, z statistic, p-value and Wald interval."""
        se = np.sqrt(np.diag(self.covariance_)).reshape(self.coefs_.shape)
        names, first = self._names()
        if self.coefs_.ndim > 1:
            names = pd.MultiIndex.from_product([self.classes_[1:], names])
        return self._wald(names, self.coefs_[first:].T.ravel(), se[first:].T.ravel(), level)

    def odds_ratios(
        self, *, per: Mapping[str, float] | None = None, level: float = 0.95
    ) -> pd.DataFrame:
        """exp(step * b): the factor by which a step in each predictor multiplies the odds.

        Parameters
        ----------
        per : dict, optional
            The step for any predictor, such as `{"balance": 100}`. The default step is 1.
        level : float
            The confidence level of the Wald interval.
        """
        if not isinstance(per, Mapping | None):
            raise ValueError(f"per must name its predictors, as in per={{'balance': {per!r}}}.")
        steps = {
            choice("per", name, self.encoder_.names): number(f"per[{name!r}]", step)
            for name, step in (per or {}).items()
        }
        table: Any = self.summary(level=level)
        table = table[table.index.get_level_values(-1) != "Intercept"]
        step = np.array([steps.get(name, 1.0) for name in table.index.get_level_values(-1)])
        ends = np.sort(table[["ci_low", "ci_high"]].to_numpy() * step[:, None], axis=1)
        with np.errstate(over="ignore"):  # a predictor in tiny units has an enormous ratio
            ratios = np.exp(np.column_stack([table["estimate"] * step, ends]))
        result = pd.DataFrame(ratios, table.index, ["odds_ratio", "ci_low", "ci_high"])
        return Table(result.assign(per=step)).noted(table.note)

    def to_statsmodels(self) -> Any:
        """The same fit as statsmodels results, for diagnostics. They hold no formula."""
        from statsmodels.discrete.discrete_model import Logit, MNLogit

        y, X = self.design_.y, self._statsmodels_design()
        model, values = (Logit, y.indicators()[0]) if self.coefs_.ndim == 1 else (MNLogit, y.values)
        start = self.summary()["estimate"].to_numpy()
        return model(pd.Series(values, name=y.name), X).fit(start_params=start, disp=False)

    def _details(self) -> tuple[list[str], pd.DataFrame | None]:
        lines = [f"Deviance {self.deviance_:,.1f}."]
        if self.coefs_.ndim > 1:
            lines.append(f"Coefficients are for the log-odds against {self.classes_[0]}.")
        if self.selected_by_:
            lines.append(f"Variables selected by {self.selected_by_}.")
        return lines, pd.DataFrame(self.coefs)


def _orthonormal(basis: Basis) -> np.ndarray:
    """The basis's columns, as rows. On them Newton's method is indifferent to units."""
    (n, p), m = basis.Z.shape, len(basis.kept)
    A = np.ones((basis.to_coefs.shape[1], n))
    rotation = np.zeros((m, p))
    rotation[:, basis.kept] = invert(basis.R[:m, :m]).T * np.sqrt(n)
    np.matmul(rotation, basis.Z.T, out=A[len(A) - m :])
    return A


def _separated(design: Design, basis: Basis, Y: np.ndarray) -> bool:
    """Refuse separated classes. In a fold, where the limiting fit will do, just say so."""
    from ..kernels.separation import separating_direction

    first = int(not design.encoder.intercept)
    names = ["Intercept", *(design.encoder.names[j] for j in basis.kept)][first:]
    involved = separating_direction(
        np.vstack([np.ones(len(basis.Z)), basis.Z.T[basis.kept]])[first:], Y
    )
    if involved is not None:
        culprits = [name for name, used in zip(names, involved, strict=True) if used]
        for term, group in design.encoder.dummies().items():
            levels = {design.encoder.names[j] for j in group}
            if len(levels) > 1 and levels <= set(culprits):  # then the baseline may be to blame
                culprits = [name for name in culprits if name not in levels] + [term]
        refuse(
            f"The classes of {design.y.name!r} are separated by "
            f"{listing(name for name in culprits if name != 'Intercept')}: on one side of some "
            "boundary, a class never occurs. The likelihood then rises for ever as the "
            "coefficients grow, so there is no best fit. Use ll.ridge or ll.lasso, whose penalty "
            "keeps them finite, or merge or drop the rare values."
        )
    return involved is not None
