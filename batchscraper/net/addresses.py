"""The address guard, which keeps requests away from private networks."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from batchscraper.model.outcomes import PageError, rejected

_NAT64 = ip_network("64:ff9b::/96")
_IPV4_COMPATIBLE = ip_network("::/96")
# Cloud metadata services that are not link-local.
_METADATA = frozenset({"100.100.100.200", "fd00:ec2::254"})
# A fake-IP VPN answers every name from the first of these, and for IPv6 from one of the others.
_FAKE_IP = tuple(map(ip_network, ("198.18.0.0/15", "fdfe:dcba:9876::/64", "fc00::/18")))


def grants_for(host: str) -> tuple[str, ...]:
    """The private addresses that a local list allows by naming this host (a Target's)."""
    if host == "localhost":
        return ("127.0.0.1", "::1")
    try:
        address = _unwrapped(host)
    except ValueError:
        return ()
    never = address.is_link_local or address.is_unspecified or address.is_multicast
    return () if never or _is_public(address) or str(address) in _METADATA else (str(address),)


class AddressGuard:
    """Allows public addresses, the given networks (CIDRs) and the granted single addresses."""

    def __init__(self, networks: Iterable[str] = (), granted: Iterable[str] = ()) -> None:
        self._networks = [ip_network(network, strict=False) for network in networks]
        self._granted = frozenset(granted)

    def allows(self, text: str) -> bool:
        if text in self._granted:
            return True
        address = _unwrapped(text)
        return (
            _is_public(address)
            or str(address) in self._granted
            or any(address in network for network in self._networks)
        )

    def permitted(self, host: str, addresses: list[str]) -> list[str]:
        """Those of a host's addresses that may be connected to. Raises PageError for none."""
        if allowed := [address for address in addresses if self.allows(address)]:
            return allowed
        raise _refusal(host, addresses)

    def check_all(self, host: str, addresses: list[str]) -> None:
        """Raises PageError unless every one of a host's addresses is allowed."""
        if refused := [address for address in addresses if not self.allows(address)]:
            raise _refusal(host, refused)


def _refusal(host: str, addresses: list[str]) -> PageError:
    first = addresses[0]
    fake = [each for each in _FAKE_IP if any(ip_address(one) in each for one in addresses)]
    if host != first and _FAKE_IP[0] in fake:
        detail = (
            f"The name {host} resolves to {first}, as all names do under a fake-IP VPN or proxy; "
            f"if you use one, retry with --allow-private {','.join(map(str, fake))}."
        )
    else:
        named = "" if host == first else f" of {host}"
        detail = (
            f"The address {first}{named} is private; if it is yours, "
            f"retry with --allow-private {first}."
        )
    return PageError(rejected("private_address", detail))


def _unwrapped(text: str) -> IPv4Address | IPv6Address:
    """An IPv6 address that only wraps an IPv4 one counts as that one."""
    address = ip_address(text)
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64 or (address in _IPV4_COMPATIBLE and int(address) > 1):
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not address.is_multicast and not site_local
