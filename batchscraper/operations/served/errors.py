"""Requests that are well formed and still refused."""

from batchscraper.model.errors import InputError


class RefusedError(InputError):
    """A refused request, with a code for programs."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class NotFoundError(RefusedError):
    """There is no such batch or result."""


class ConflictError(RefusedError):
    """The batch's state does not allow this operation."""
