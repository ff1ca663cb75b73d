from typing import Any


def require_model(options: Any, contract: Any) -> None:
    pass
