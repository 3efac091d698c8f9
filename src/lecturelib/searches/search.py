"""The result of every search: candidates, simplest first, and the rules that choose one."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..display import Report
from ..inputs.arguments import choice

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CRITERIA = ["cp", "bic", "adj_r2", "loglik_aic", "loglik_bic"]


def standard_error(fold_errors: np.ndarray) -> np.ndarray:
    """SD(error_1, ..., error_K) / sqrt(K), down the first axis."""
    return fold_errors.std(axis=0, ddof=1) / np.sqrt(len(fold_errors))


def lowest(scores: np.ndarray) -> int:
    """The first candidate with the least score, ignoring differences that are only rounding."""
    least = np.nanmin(scores)
    return int(np.argmax(scores <= least + (1e-12 * abs(least) if np.isfinite(least) else 0)))


def within_one_se(errors: np.ndarray, ses: np.ndarray) -> int:
    """The first (simplest) candidate whose error is within one SE of the least."""
    best = lowest(errors)
    return int(np.argmax(errors <= errors[best] + ses[best]))


def describe_folds(n_folds: int, n: int) -> str:
    """Such as "10-fold cross-validation"."""
    return f"{'leave-one-out' if n_folds == n else f'{n_folds}-fold'} cross-validation"


class Search(Report):
    """Candidate models and their scores. Nothing is chosen until you call `select`.

    Attributes
    ----------
    table : DataFrame
        A row for each candidate, simplest first. Its first column is the parameter.
    fold_errors : array or None
        The held-out errors, as folds by candidates.
    parameter : str
        What the candidates differ in: "size", "lam", "k", "df" and so on.
    """

    def __init__(
        self, title: str, columns: dict[str, Any], fold_errors: Any, loss: str, n: int
    ) -> None:
        self.title, self.fold_errors, self.loss, self.n = title, fold_errors, loss, n
        self._notes: list[str] = []
        self.parameter = next(iter(columns))
        if fold_errors is not None:
            columns |= {"cv_error": fold_errors.mean(axis=0), "cv_se": standard_error(fold_errors)}
        self.table = pd.DataFrame(columns)

    def select(self, rule: str | None = None, **value: Any) -> Any:
        """The chosen model, fitted to all rows.

        Parameters
        ----------
        rule : str
            "min" for the least cross-validated error, or "1se" for the simplest model within one
            standard error of that. For subsets also "cp" (or "aic"), "bic", "adj_r2",
            "loglik_aic" or "loglik_bic".
        **value
            Or the parameter's value, as in `select(size=4)` or `select(lam=0.1)`.
        """
        if rule is not None and isinstance(rule, str) and not value:
            return self._refit(self.best(rule), repr(rule))
        if rule is not None or list(value) != [self.parameter]:
            rules = "".join(f"select({name!r}), " for name in self.rules[:2])
            raise ValueError(
                f"Say how to choose, in one way: {rules}or select({self.parameter}=...)."
            )
        return self._refit(value[self.parameter], f"{self.parameter}={value[self.parameter]}")

    def best(self, rule: str) -> Any:
        """The value of the parameter that a rule chooses."""
        return self.table[self.parameter].tolist()[self.row(rule)]

    def row(self, rule: str) -> int:
        """The row of `table` that a rule chooses."""
        rule = rule.lower() if isinstance(rule, str) else rule
        if rule not in ("min", "1se", "aic", *CRITERIA):
            choice("rule", rule, self.rules or ["min", "1se"])
        rule = "cp" if rule == "aic" else rule
        if reason := self._obstacle(rule):
            raise ValueError(f"The rule {rule!r} cannot be used: {reason}")
        if rule == "1se":
            return within_one_se(self.table["cv_error"].to_numpy(), self.table["cv_se"].to_numpy())
        scores = self.table["cv_error" if rule == "min" else rule].to_numpy()
        return lowest(-scores if rule == "adj_r2" else scores)

    @property
    def rules(self) -> list[str]:
        """The rules that apply to this search."""
        return [rule for rule in ["min", "1se", *CRITERIA] if not self._obstacle(rule)]

    @cached_property
    def coefs(self) -> pd.DataFrame:
        """For linear models, each candidate's coefficients in a row, the intercept first."""
        return self._coefs()

    def plot(self, rule: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the cross-validated error with both choices marked, or a criterion such as "bic"."""
        from ..plots.searches import plot_search

        return plot_search(self, rule, ax=ax)

    def plot_path(self, *, labels: int = 6, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw each coefficient against the parameter; see `lecturelib.plots.plot_path`."""
        from ..plots.searches import plot_path

        return plot_path(self, labels=labels, ax=ax, **options)

    def __getattr__(self, name: str) -> Any:
        if name in ("predict", "predict_proba", "probabilities", "summary", "variables"):
            raise AttributeError(
                f"A search holds many models. Choose one first, as in .select('1se').{name}."
            )
        return self.__getattribute__(name)

    def _obstacle(self, rule: str) -> str:
        """Why a rule does not apply, or "" if it does."""
        if rule in CRITERIA:
            return "it is for subset selection. Use 'min' or '1se'."
        if self.fold_errors is None:
            return "the search was not cross-validated. Run it again with cv=10."
        return ""

    def _refit(self, value: Any, rule: str) -> Any:
        raise NotImplementedError

    def _coefs(self) -> pd.DataFrame:
        raise NotImplementedError

    def _report(self) -> tuple[list[str], pd.DataFrame | None]:
        lines = [f"{self.title}: {len(self.table):,} candidates, {self.n:,} rows"]
        if self.fold_errors is not None:
            lines.append(
                f"Scored by {self.loss} in {describe_folds(len(self.fold_errors), self.n)}."
            )
        lines += self._notes
        if not self.rules:
            return [*lines, f"Choose with .select({self.parameter}=...)."], self.table
        shown = [c for c in (self.parameter, "nonzero", "cv_error", "cv_se") if c in self.table]
        chosen = self.table[shown].iloc[[self.row(rule) for rule in self.rules]]
        return [*lines, "What .select(rule) would choose:"], chosen.set_axis(self.rules)
