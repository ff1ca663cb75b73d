"""The service's two secrets: each from the environment, or made once and kept in the folder."""

import base64
import binascii
import os
import secrets
from pathlib import Path
from typing import NamedTuple

from batchscraper.ledger.lock import lock_setup
from batchscraper.model.errors import InputError

KEY_VARIABLE = "BATCHSCRAPER_API_KEY"
WEBHOOK_VARIABLE = "BATCHSCRAPER_WEBHOOK_SECRET"


class Secret(NamedTuple):
    """A secret's value, and where it came from."""

    value: str
    place: str  # where the user finds it


def api_key(folder: Path) -> Secret:
    key = _secret(KEY_VARIABLE, folder / "api-key", f"bs_{secrets.token_urlsafe(32)}")
    if not key.value.isascii() or not key.value.isprintable():
        raise InputError(f"The key in {key.place} must be one line of ASCII, to fit in a header.")
    return key


def webhook_secret(folder: Path) -> Secret:
    fresh = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    secret = _secret(WEBHOOK_VARIABLE, folder / "webhook-secret", fresh)
    encoded = secret.value.removeprefix("whsec_").rstrip("=")
    try:
        is_usable = bool(base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True))
    except (binascii.Error, ValueError):
        is_usable = False
    if not is_usable:
        raise InputError(f"The secret in {secret.place} must be whsec_ and then base64.")
    return secret


def _secret(variable: str, path: Path, fresh: str) -> Secret:
    if given := os.environ.get(variable, "").strip():
        return Secret(given, variable)
    with lock_setup(path.parent):
        path.touch(mode=0o600)
        path.chmod(0o600)
        if not (kept := path.read_text("utf-8-sig", errors="replace").strip()):
            path.write_text(f"{fresh}\n", "utf-8")
    return Secret(kept or fresh, str(path))
