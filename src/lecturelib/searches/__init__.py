"""Resampling, and the searches that use it to choose among models."""
