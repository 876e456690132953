"""The engine behind scikit-learn's estimator protocol."""
