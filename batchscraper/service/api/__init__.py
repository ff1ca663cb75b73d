"""The HTTP API: Olostep's routes and fields, and ours beside them."""
