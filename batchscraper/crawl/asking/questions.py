from typing import Any


def needs_model(contract: Any, reading: Any) -> bool:
    return False
