"""Judge any classifier, ours or scikit-learn's, on rows whose classes are known."""

from .scores import calibration, confusion_matrix, expected_loss, loss_by_cutoff, roc

__all__ = ["calibration", "confusion_matrix", "expected_loss", "loss_by_cutoff", "roc"]
