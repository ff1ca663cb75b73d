"""The listing contract: the items of a category or search page, found without selectors."""
