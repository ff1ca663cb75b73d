"""The stages of a batch, in the order that a page meets them."""
