"""The step between reading and emitting that asks a language model for fields left empty."""
