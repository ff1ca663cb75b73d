"""Which parts of a page are its main content."""
