"""Readers for documents: PDF, Word, PowerPoint, Excel, OpenDocument, RTF and EPUB.

`pdf` and `office` load large libraries, so they are imported only when such a file arrives.
"""
