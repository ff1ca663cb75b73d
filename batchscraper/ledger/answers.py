from typing import Any


class Answers:
    def __init__(self, db: Any) -> None: ...

    def await_model(self, page: Any, outcome: Any) -> None: ...
