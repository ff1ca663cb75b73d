"""The stages, in the order that a page meets them: admit, fetch, read, llm, emit, close.

`base` has the shape that they share. Where a page goes next is decided in `crawl.lifecycle`.
"""
