"""Measurements, and the training of the main-content model."""
