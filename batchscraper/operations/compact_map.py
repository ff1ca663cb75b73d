"""A map from text to a number, small enough for lists of millions."""

from mmap import mmap


class CompactMap:
    """A hash table of fixed capacity that takes 16 bytes a key, a fraction of what a dict does.

    It keeps a key's 64-bit hash, not the key. Values are from 1 to 2**32 - 1.
    """

    def __init__(self, capacity: int) -> None:
        self._size = capacity * 4 // 3 + 1
        # Anonymous maps take memory only for the pages that are written to.
        self._hashes = memoryview(mmap(-1, self._size * 8)).cast("q")
        self._values = memoryview(mmap(-1, self._size * 4)).cast("I")

    def add(self, key: str, amount: int) -> int:
        """Add to the key's value, and return the sum."""
        slot = self._slot(key)
        self._values[slot] += amount
        return self._values[slot]

    def setdefault(self, key: str, value: int) -> int:
        """As a dict's: the key's value, which becomes `value` if it has none."""
        slot = self._slot(key)
        self._values[slot] = stored = self._values[slot] or value
        return stored

    def _slot(self, key: str) -> int:
        hashed = hash(key) or 1
        slot = hashed % self._size
        while self._hashes[slot] not in (hashed, 0):
            slot = (slot + 1) % self._size
        self._hashes[slot] = hashed
        return slot
