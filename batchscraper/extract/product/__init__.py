"""The product contract's parser: structured data first, checked against the visible text."""
