"""Trainers and training data for the two models."""
