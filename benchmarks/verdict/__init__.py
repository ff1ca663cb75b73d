"""Training and measuring the verdict."""
