"""Models: each is a scikit-learn estimator, with a function that fits it in one call."""
