"""Readers for documents that are not HTML."""
