"""Confusion matrix, expected loss, ROC curve and calibration.

Each takes a fitted classifier and the rows to judge it on, which should be held out. The true
classes are read from the model's response column; or pass `y`, as values or a column's name.
In place of a model and its rows, each also takes the positive class's probabilities and `y`.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..display import Report
from ..inputs.arguments import whole_number
from ..models.decisions import decide, loss_matrix
from .scored import Scored

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def confusion_matrix(
    model: Any,
    data: Any,
    y: Any = None,
    *,
    cutoff: float | None = None,
    loss: Any = None,
    positive: Any = None,
) -> pd.DataFrame:
    """Counts of rows by true class (down) and predicted class (across).

    `cutoff` and `loss` set the decision rule, as in `predict`.

    Examples
    --------
    >>> import lecturelib as ll
    >>> default = ll.load("default")
    >>> fit = ll.logistic("default ~ balance + income", default)
    >>> ll.confusion_matrix(fit, default).to_numpy().tolist()
    [[9629, 38], [225, 108]]
    """
    truth, prediction, classes, event = Scored.of(model, data, y, positive).probable()
    if prediction.proba is None and (cutoff is not None or loss is not None):
        raise ValueError("cutoff= and loss= need probabilities; this model has no predict_proba.")
    K, guess = len(classes), decide(prediction, classes, event, cutoff, loss)
    counts = np.bincount(truth * K + guess, minlength=K * K).reshape(K, K)
    return pd.DataFrame(
        counts, pd.Index(classes, name="truth"), pd.Index(classes, name="predicted")
    )


def expected_loss(
    model: Any,
    data: Any,
    y: Any = None,
    *,
    loss: Any = None,
    cutoff: float | None = None,
    positive: Any = None,
) -> float:
    """The mean of loss[truth][prediction] over the rows; with no `loss`, the error rate.

    The model predicts at `cutoff` if one is given, and otherwise so as to minimise the loss.

    Examples
    --------
    >>> import lecturelib as ll
    >>> default = ll.load("default")
    >>> ll.expected_loss(ll.logistic("default ~ student", default), default)
    0.0333
    """
    rule = {"loss": loss} if cutoff is None else {"cutoff": cutoff}
    counts = confusion_matrix(model, data, y, positive=positive, **rule)
    costs = _costs(loss, counts.index.to_numpy())
    return float((counts.to_numpy() * costs).sum() / counts.to_numpy().sum())


def _costs(loss: Any, classes: np.ndarray) -> np.ndarray:
    return 1 - np.eye(len(classes)) if loss is None else loss_matrix(loss, classes)


def _counts_above(event: np.ndarray, p: np.ndarray, cutoffs: np.ndarray) -> list[np.ndarray]:
    """For each cutoff, the false and the true positives of the rule p > cutoff."""
    groups = [np.sort(p[~event]), np.sort(p[event])]
    return [len(group) - np.searchsorted(group, cutoffs, side="right") for group in groups]


def loss_by_cutoff(
    model: Any, data: Any, y: Any = None, *, loss: Any = None, positive: Any = None
) -> "LossCurve":
    """The mean loss of the rule p > cutoff, for every cutoff from 0 to 1 that changes a decision.

    Examples
    --------
    >>> import lecturelib as ll
    >>> default = ll.load("default")
    >>> fit = ll.logistic("default ~ balance", default)
    >>> ll.loss_by_cutoff(fit, default, loss=[[0, 1], [9, 0]]).theoretical_cutoff
    0.1
    """
    scored = Scored.of(model, data, y, positive).probable()
    event, p = scored.binary("A cutoff")
    order = [1 - scored.positive, scored.positive]
    (tn_cost, fp_cost), (fn_cost, tp_cost) = _costs(loss, scored.classes)[np.ix_(order, order)]
    cutoffs = np.unique(np.append(p, [0, 1]))
    fp, tp = _counts_above(event, p, cutoffs)
    fn, tn = event.sum() - tp, (~event).sum() - fp
    total = tn * tn_cost + fp * fp_cost + fn * fn_cost + tp * tp_cost
    table = pd.DataFrame({"cutoff": cutoffs, "loss": total / len(p), "fp": fp, "fn": fn})
    false_alarm, miss = fp_cost - tn_cost, fn_cost - tp_cost
    if min(false_alarm, miss) < 0 or false_alarm + miss == 0:
        raise ValueError(
            "loss makes a mistake cost no more than a right answer. Its rows are the truth and its "
            "columns the prediction, and it holds costs, not gains."
        )
    return LossCurve(table, float(false_alarm / (false_alarm + miss)))


class LossCurve(Report):
    """The result of `loss_by_cutoff`.

    Attributes
    ----------
    table : DataFrame
        `cutoff`, mean `loss`, and the counts of false positives (`fp`) and negatives (`fn`).
    best_cutoff, best_loss : float
        The minimum on these rows, which flatters the cutoff if they are used to report it too.
    theoretical_cutoff : float
        cost(FP) / (cost(FP) + cost(FN)): the best cutoff if the probabilities are right.
    """

    def __init__(self, table: pd.DataFrame, theoretical_cutoff: float) -> None:
        self.table, self.theoretical_cutoff = table, theoretical_cutoff
        best = table.iloc[table["loss"].argmin()]
        self.best_cutoff, self.best_loss = float(best["cutoff"]), float(best["loss"])

    def plot(self, *, ax: "Axes | None" = None, label: str | None = None) -> "Axes":
        """Draw the loss against the cutoff. Give each a `label` to compare several."""
        from ..plots.scores import plot_loss_curve

        return plot_loss_curve(self, ax, label)

    def _report(self) -> tuple[list[str], pd.DataFrame | None]:
        return [
            "Mean loss by cutoff",
            f"Least on these rows: {self.best_loss:.4g}, at cutoff {self.best_cutoff:.3g}.",
            f"Best cutoff for true probabilities: {self.theoretical_cutoff:.3g}.",
        ], None


def roc(model: Any, data: Any, y: Any = None, *, positive: Any = None) -> "ROC":
    """The true and false positive rates at every cutoff, and the area under their curve.

    The area (AUC) is the chance that a positive row scores above a negative one, ties counting
    a half. In place of a model, `roc(scores, y)` takes any scores, higher meaning positive.

    Examples
    --------
    >>> import lecturelib as ll
    >>> ll.roc([0.1, 0.4, 0.35, 0.8], ["No", "No", "Yes", "Yes"]).auc
    0.75
    """
    event, scores = Scored.of(model, data, y, positive, ranks=True).binary("An ROC curve")
    if event.all() or not event.any():
        raise ValueError("These rows have only one class, and an ROC curve needs both.")
    return ROC(event, scores)


class ROC(Report):
    """The result of `roc`.

    Attributes
    ----------
    table : DataFrame
        The false and true positive rates (`fpr`, `tpr`) of score > `cutoff`.
    auc, se : float
        The area under the curve, and its standard error by DeLong's method.
    """

    def __init__(self, event: np.ndarray, scores: np.ndarray) -> None:
        cutoffs = np.append(np.unique(scores)[::-1], -np.inf)
        fp, tp = _counts_above(event, scores, cutoffs)
        self.table = pd.DataFrame({"cutoff": cutoffs, "fpr": fp / fp[-1], "tpr": tp / tp[-1]})
        # At each score: the share of the other class that a row there beats, ties counting a half.
        rates = [fp / fp[-1], tp / tp[-1]]
        beaten = [1 - (rates[0][1:] + rates[0][:-1]) / 2, (rates[1][1:] + rates[1][:-1]) / 2]
        self.auc, variance = float(np.diff(rates[1]) @ beaten[0]), 0.0
        for shares, counts in zip(beaten, (tp, fp), strict=True):
            m = counts[-1]
            variance += np.diff(counts) @ (shares - self.auc) ** 2 / (m * (m - 1) or np.nan)
        self.se = float(np.sqrt(variance))

    def plot(self, *, ax: "Axes | None" = None, label: str | None = None) -> "Axes":
        """Draw the curve. Give each a `label` to compare several."""
        from ..plots.scores import plot_roc

        return plot_roc(self, ax, label)

    def _report(self) -> tuple[list[str], pd.DataFrame | None]:
        return ["ROC curve", f"AUC {self.auc:.4f} (SE {self.se:.2g})"], None


def calibration(
    model: Any, data: Any, y: Any = None, *, bins: Any = 10, positive: Any = None
) -> "Calibration":
    """Group rows by predicted probability, and compare each group's mean with its share positive.

    `bins` is a number of equal intervals from 0 to 1, or their edges.

    Examples
    --------
    >>> import lecturelib as ll
    >>> default = ll.load("default")
    >>> fit = ll.logistic("default ~ balance", default)
    >>> ll.calibration(fit, default, bins=1).table[["predicted", "observed"]].round(4)
       predicted  observed
    0     0.0333    0.0333
    """
    event, p = Scored.of(model, data, y, positive).probable().binary("Calibration")
    edges = np.asarray(bins) if np.ndim(bins) else np.linspace(0, 1, whole_number("bins", bins) + 1)
    if len(edges) < 2 or edges[0] > 0 or edges[-1] < 1 or (np.diff(edges) <= 0).any():
        raise ValueError(f"The edges in bins must increase from 0 to 1, not {bins}.")
    rows = pd.DataFrame({"predicted": p, "observed": event})
    groups = rows.groupby(np.searchsorted(edges[1:-1], p))
    table = groups.mean().assign(n=groups.size()).reset_index(drop=True)
    # Wilson's 95% interval, which stays sensible when a group has few events or none.
    share, room = table["observed"], ndtri(0.975) ** 2 / table["n"]
    margin = np.sqrt(room * share * (1 - share) + room**2 / 4)
    table["ci_low"] = ((share + room / 2 - margin) / (1 + room)).clip(0, share)
    table["ci_high"] = ((share + room / 2 + margin) / (1 + room)).clip(share, 1)
    return Calibration(table)


class Calibration(Report):
    """The result of `calibration`; `table` has a row for each group that is not empty."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table

    def plot(self, *, ax: "Axes | None" = None, label: str | None = None) -> "Axes":
        """Draw observed against predicted. Give each a `label` to compare several."""
        from ..plots.scores import plot_calibration

        return plot_calibration(self, ax, label)

    def _report(self) -> tuple[list[str], pd.DataFrame | None]:
        return ["Calibration", "The 95% intervals are for the observed share."], self.table
