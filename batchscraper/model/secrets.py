"""Options as a batch stores them: without their secrets."""

from collections.abc import Iterable
from typing import Any

from batchscraper.model.errors import InputError
from batchscraper.model.options import OPTIONS, Options, options_with
from batchscraper.model.traits import Trait


def storable(options: Options) -> tuple[dict[str, Any], list[str]]:
    """The options to store, and the labels of the secrets that were left out."""
    local = set(options_with(Trait.LOCAL))
    stored = options.model_dump(mode="json", exclude_defaults=True, exclude=local)
    withheld = []
    for name in list(stored):
        if redact := OPTIONS[name].redact:
            stored[name], labels = redact(stored[name])
            withheld += labels
            if stored[name] is None:
                del stored[name]
    return stored, withheld


def require_secrets(withheld: Iterable[str], options: Options) -> None:
    """Raises InputError unless the options give again each secret that a batch left out.

    Without them, the rest of the batch would quietly be fetched as someone else.
    """
    stored, labels = storable(options)
    # An option that was withheld whole, under its own name, is met by any value of it.
    given = {*labels, *(name for name, value in stored.items() if value)}
    if missing := [name for name in withheld if name not in given]:
        raise InputError(
            f"This batch ran with secrets, which are not stored. Give them again: "
            f"{', '.join(missing)}."
        )
