"""Second chances for a certificate that leads to no known root, as browsers give them.

Many servers omit their intermediate certificate, and name its address instead (AIA, RFC 5280). And
the stores of macOS and Windows cannot be listed, only asked about one server.
"""

import os
import socket
import ssl
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

import truststore
from cryptography import x509
from cryptography.hazmat.primitives.serialization import pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from OpenSSL.crypto import X509

from batchscraper.model.outcomes import PageError
from batchscraper.net.tls import trust, trusted_files

MAX_ISSUER_BYTES = 65_536
MAX_ISSUER_SECONDS = 10
HAS_SYSTEM_VERIFIER = sys.platform in ("darwin", "win32")

_MAX_FETCHES = 5
_MAX_CACHED = 256
_SECONDS_KEPT = 60  # one that completed a chain is kept by the Trust, and not asked for again
_FORMATS: tuple[Callable[[bytes], list[x509.Certificate]], ...] = (
    lambda data: [x509.load_der_x509_certificate(data)],
    x509.load_pem_x509_certificates,
    pkcs7.load_der_pkcs7_certificates,
)


class Issuers:
    """Fetches missing intermediates with `download`, which must apply the address guard."""

    def __init__(self, download: Callable[[str], bytes]) -> None:
        self._download = download
        self._cache: dict[str, tuple[float, Future[list[X509]]]] = {}
        self._lock = threading.Lock()

    def complete(self, chain: list[X509]) -> bool:
        """Whether the chain now leads to a trusted root, so that a new handshake is worth a try."""
        chain, asked = list(chain), set[str]()
        while chain and not trust().learn_issuers(chain):
            urls = [url for each in chain for url in _issuer_urls(each) if url not in asked]
            if not urls or len(asked) == _MAX_FETCHES:
                return False
            asked.add(urls[0])
            chain += self._certificates_at(urls[0])
        return bool(chain)

    def _certificates_at(self, url: str) -> list[X509]:
        """Threads that want the same one share a request."""
        with self._lock:
            expires, result = self._cache.get(url, (0.0, Future()))
            if is_ours := expires < time.monotonic():
                result = Future()
                self._cache[url] = (time.monotonic() + _SECONDS_KEPT, result)
                if len(self._cache) > _MAX_CACHED:
                    del self._cache[next(iter(self._cache))]
        if is_ours:
            found: list[X509] = []
            try:
                with suppress(PageError):
                    found = _parse(self._download(url))
            finally:
                result.set_result(found)
        return result.result()


def system_context() -> ssl.SSLContext:
    """The system's own verifier, with our files of roots added."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.options |= getattr(ssl, "OP_LEGACY_SERVER_CONNECT", 0x4)  # named since Python 3.12
    for file in trusted_files(os.environ.get("SSL_CERT_FILE")):
        with suppress(OSError):
            context.load_verify_locations(file)
    return context


def system_accepts(stream: socket.socket, host: str) -> bool:
    """Shake hands under the system's verifier; if it agrees, we take that certificate too."""
    context = system_context()
    try:
        with context.wrap_socket(stream, server_hostname=host.removesuffix(".")) as secured:
            certificate = x509.load_der_x509_certificate(secured.getpeercert(True) or b"")
    except (OSError, ValueError):
        return False
    trust().vouch_for(host, X509.from_cryptography(certificate))
    return True


def _issuer_urls(certificate: X509) -> list[str]:
    """Only http ones, as in browsers: an https one could need an issuer itself."""
    try:
        extensions = certificate.to_cryptography().extensions
        ways = extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
    except (x509.ExtensionNotFound, x509.DuplicateExtension, ValueError):
        return []
    wanted = AuthorityInformationAccessOID.CA_ISSUERS
    places = (str(way.access_location.value) for way in ways if way.access_method == wanted)
    return [place for place in places if place.startswith("http://")]


def _parse(data: bytes) -> list[X509]:
    for load in _FORMATS:
        with suppress(ValueError, x509.InvalidVersion):
            return [X509.from_cryptography(each) for each in load(data)[:_MAX_FETCHES]]
    return []
