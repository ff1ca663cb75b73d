"""The types of the options whose text needs parsing or checking."""

import re
from ipaddress import ip_network
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from batchscraper.model.formats import FILE_FORMATS
from batchscraper.model.headers import Header
from batchscraper.model.urls import without_credentials

_SCREENS = {
    "desktop": "1920x1080",
    "tablet": "768x1024",
    "default": "768x1024",
    "mobile": "414x896",
}


def proxy_url(text: str) -> str:
    """Raises ValueError, without repeating the text, unless it is an HTTP proxy's address."""
    url = text if "://" in text else f"http://{text}"
    try:
        parts = urlsplit(url)
        usable = parts.scheme == "http" and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ValueError("write a proxy as http://[user:password@]host:port")
    return url


def redact_proxy(url: str) -> tuple[str | None, list[str]]:
    return (None, ["proxy"]) if url and without_credentials(url) != url else (url, [])


def redact_headers(lines: list[str]) -> tuple[list[str], list[str]]:
    headers = list(map(Header.parse, lines))
    return (
        [f"{header.label}: {header.value}" for header in headers if not header.is_secret],
        [f"header {header.label.lower()}" for header in headers if header.is_secret],
    )


def _split_at_commas(value: Any) -> list[str]:
    parts = value if isinstance(value, list | tuple) else [value]
    return [word for part in parts for word in str(part).replace(",", " ").split()]


def _split_into_lines(value: Any) -> Any:
    return re.split(r"\r?\n", value.strip()) if isinstance(value, str) else value


def _headers(lines: tuple[str, ...]) -> tuple[str, ...]:
    for line in lines:
        Header.parse(line)
    return lines


def _networks(networks: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(str(ip_network(network, strict=False)) for network in networks)


def _stage_sizes(sizes: tuple[int, ...]) -> tuple[int, ...]:
    if any(later < earlier for earlier, later in pairwise(sizes)):
        raise ValueError("stages must not shrink, as in 20,100,1000")
    return sizes


def _cdp_url(text: str) -> str:
    """It is stored with the batch, so it may hold no secret."""
    address = f"127.0.0.1:{text}" if text.isdigit() else text
    parts = urlsplit(address if "://" in address else f"http://{address}")
    if "@" in text or parts.query:
        raise ValueError("it takes no password or token; reach a remote Chrome through a tunnel")
    if parts.scheme not in ("http", "https", "ws", "wss") or not parts.hostname or parts.port == 0:
        raise ValueError("write it as http://127.0.0.1:9222")
    return parts.geturl()


def _named_screen(size: Any) -> Any:
    """Also takes Olostep's object."""
    if isinstance(size, dict):
        size = size.get("screen_type") or f"{size.get('screen_width')}x{size.get('screen_height')}"
    return _SCREENS.get(size, size) if isinstance(size, str) else size


def _screen_size(text: str) -> str:
    form = re.fullmatch(r"([0-9]{3,4}) ?[x\u00d7] ?([0-9]{3,4})", text.strip().lower())
    if not form or not (200 <= int(form[1]) <= 2560 and 200 <= int(form[2]) <= 4096):
        raise ValueError("write desktop, tablet, mobile, or a size from 200x200 to 2560x4096")
    return f"{form[1]}x{form[2]}"


def _shard(text: str) -> str:
    form = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text.strip())
    if not form or not 1 <= int(form[1]) <= int(form[2]):
        raise ValueError("write it as i/n, with i from 1 to n")
    return f"{int(form[1])}/{int(form[2])}"


def _encoding(name: str) -> str:
    try:
        "".encode(name)  # unlike codecs.lookup, this refuses codecs such as hex
    except (LookupError, ValueError):
        raise ValueError("name a text encoding, such as cp1250 or utf-8") from None
    return name


if TYPE_CHECKING:
    _FileFormat = str
else:
    _FileFormat = Literal[FILE_FORMATS]

_COMMAS = BeforeValidator(_split_at_commas)
_StageSize = Annotated[int, Field(ge=1, le=10**9)]

Lane = Literal["auto", "http", "browser", "my-browser"]
ServedLane = Literal["auto", "http", "browser"]
Formats = Annotated[tuple[_FileFormat, ...], _COMMAS]
StageSizes = Annotated[tuple[_StageSize, ...], _COMMAS, AfterValidator(_stage_sizes)]
Networks = Annotated[tuple[str, ...], _COMMAS, AfterValidator(_networks)]
Headers = Annotated[tuple[str, ...], BeforeValidator(_split_into_lines), AfterValidator(_headers)]
Proxy = Annotated[str, AfterValidator(lambda text: text and proxy_url(text))]
CdpUrl = Annotated[str, AfterValidator(_cdp_url)]
ScreenSize = Annotated[str, BeforeValidator(_named_screen), AfterValidator(_screen_size)]
Encoding = Annotated[str, AfterValidator(_encoding)]
Shard = Annotated[str, AfterValidator(_shard)]
