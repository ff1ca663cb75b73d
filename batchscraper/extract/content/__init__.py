"""Main-content extraction: classifies a page's blocks, and prunes the rest."""
