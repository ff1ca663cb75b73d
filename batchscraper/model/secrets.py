"""Options as a batch stores them: without header and proxy secrets."""

from collections.abc import Iterable
from typing import Any

from batchscraper.model.errors import InputError
from batchscraper.model.options import Options
from batchscraper.model.urls import without_credentials

_OF_ONE_COMMAND = {"urls", "urls_from", "out", "resume"}


def storable(options: Options) -> tuple[dict[str, Any], list[str]]:
    """The options to store, and the names of the secrets that were left out."""
    stored = options.model_dump(mode="json", exclude_defaults=True, exclude=_OF_ONE_COMMAND)
    headers = options.headers
    withheld = [f"header {header.label.lower()}" for header in headers if header.is_secret]
    if headers:
        stored["header"] = [f"{each.label}: {each.value}" for each in headers if not each.is_secret]
    if options.proxy and without_credentials(options.proxy) != options.proxy:
        del stored["proxy"]
        withheld.append("proxy")
    return stored, withheld


def require_secrets(withheld: Iterable[str], options: Options) -> None:
    """Without them, the rest of a batch would quietly be fetched as someone else."""
    given = {*storable(options)[1], *(["proxy"] if options.proxy else [])}
    if missing := [name for name in withheld if name not in given]:
        raise InputError(
            f"This batch ran with secrets, which are not stored. Give them again: "
            f"{', '.join(missing)}."
        )
