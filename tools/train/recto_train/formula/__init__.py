"""Training data and trainer for the formula model."""
