"""A set of line numbers that stays small with millions of them."""


class LineSet:
    """A bitmap with one bit for each line number."""

    def __init__(self) -> None:
        self._bits = bytearray()
        self._count = 0

    def add(self, line: int) -> None:
        if line not in self:
            self._bits.extend(bytes(max(0, line // 8 + 1 - len(self._bits))))
            self._bits[line // 8] |= 1 << line % 8
            self._count += 1

    def __contains__(self, line: int) -> bool:
        return line // 8 < len(self._bits) and bool(self._bits[line // 8] & 1 << line % 8)

    def __len__(self) -> int:
        return self._count
