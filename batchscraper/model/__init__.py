"""The data types and declarations that every other layer uses."""
