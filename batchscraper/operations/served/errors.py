"""Requests that are well formed and still refused."""

from batchscraper.model.errors import InputError


class RefusedError(InputError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class NotFoundError(RefusedError):
    pass


class ConflictError(RefusedError):
    """The batch is not in a state for this."""
