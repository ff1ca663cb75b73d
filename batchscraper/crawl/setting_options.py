"""The options that Scrapy's own settings stand for."""

from collections.abc import Iterator
from typing import Any

from scrapy.http import Headers
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from batchscraper.model.errors import InputError
from batchscraper.model.headers import TRANSPORT_HEADERS, Header
from batchscraper.model.options import OPTIONS, Options

# Scrapy's own settings give the default of the option that takes their place.
_SETTING_OF_OPTION = {name: each.setting for name, each in OPTIONS.items() if each.setting}


def option_defaults(settings: BaseSettings) -> dict[str, Any]:
    return {
        option: settings[name]
        for option, name in _SETTING_OF_OPTION.items()
        if _is_set(settings, name)
    }


def with_default_headers(options: Options, settings: BaseSettings | dict[str, Any]) -> Options:
    """Add DEFAULT_REQUEST_HEADERS to the option `header`, whose rules for secrets then hold."""
    settings = settings if isinstance(settings, BaseSettings) else BaseSettings(settings)
    given = {header.name.lower() for header in options.headers if not header.host}
    added = [line for name, line in _default_headers(settings) if name not in given]
    return options.model_copy(update={"header": (*added, *options.header)}) if added else options


def _default_headers(settings: BaseSettings) -> Iterator[tuple[str, str]]:
    """Each one's lower-cased name, and its line."""
    if not _is_set(settings, "DEFAULT_REQUEST_HEADERS"):
        return
    try:
        headers = Headers(settings.getdict("DEFAULT_REQUEST_HEADERS"))
    except (ValueError, TypeError):
        raise InputError("DEFAULT_REQUEST_HEADERS takes a dict of names and values.") from None
    for key, value in headers.items():
        name = key.decode()
        if value and name.lower() not in TRANSPORT_HEADERS:
            line = f"{name}: {b', '.join(value).decode()}"
            try:
                Header.parse(line)
            except ValueError:
                raise InputError(
                    f"DEFAULT_REQUEST_HEADERS: {name} is not a valid header."
                ) from None
            yield name.lower(), line


def _is_set(settings: BaseSettings, name: str) -> bool:
    return (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["command"]
