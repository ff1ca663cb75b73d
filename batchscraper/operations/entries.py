"""Why an entry will not be fetched, as far as that is known without a request."""

from ipaddress import ip_address

from batchscraper.ledger.admission import ParsedEntry, parse_entry
from batchscraper.model.entry import SITEMAP_ERROR, Entry
from batchscraper.net.addresses import AddressGuard


def parse_listed(entry: Entry) -> ParsedEntry:
    """The entry as a run's admission would parse it."""
    sitemap_error = entry.input.get(SITEMAP_ERROR) if entry.input else None
    return parse_entry(entry.line, entry.url, entry.eligible, sitemap_error)


def is_forbidden_address(host: str, guard: AddressGuard) -> bool:
    """Whether the host is an address that the guard refuses. Names are not looked up."""
    if host == "localhost":
        return not (guard.allows("127.0.0.1") or guard.allows("::1"))
    if ":" not in host and not host[-1].isdigit():
        return False
    try:
        return not guard.allows(str(ip_address(host)))
    except ValueError:
        return False
