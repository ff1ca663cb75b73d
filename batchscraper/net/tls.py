"""The one trust policy of all clients: the system's store, certifi and SSL_CERT_FILE together."""

import os
import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from pathlib import Path

import certifi
from OpenSSL import SSL
from OpenSSL.crypto import X509, X509StoreContext, X509StoreContextError
from service_identity import CertificateError as NamingError
from service_identity import VerificationError
from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address

from batchscraper.model.outcomes import PageError
from batchscraper.net.failures import tls_failure

# Where Debian, Red Hat, SUSE and Alpine keep the system's roots.
_SYSTEM_FILES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
_MAX_LEARNED = 10_000

_CODES = SSL.X509VerificationCodes
_ADVICE = "if it is yours, name {} in SSL_CERT_FILE"
_UNKNOWN_ISSUER = "the certificate's issuer is unknown; " + _ADVICE.format("its CA")
# The system's store, or a missing intermediate, may still make these good.
_NO_TRUSTED_ROOT = {
    _CODES.ERR_UNABLE_TO_GET_ISSUER_CERT: _UNKNOWN_ISSUER,
    _CODES.ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY: _UNKNOWN_ISSUER,
    _CODES.ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE: _UNKNOWN_ISSUER,
    _CODES.ERR_SELF_SIGNED_CERT_IN_CHAIN: _UNKNOWN_ISSUER,
    _CODES.ERR_DEPTH_ZERO_SELF_SIGNED_CERT: "the certificate is self-signed; "
    + _ADVICE.format("it"),
}
_OTHER_FAULTS = {
    _CODES.ERR_CERT_HAS_EXPIRED: "the certificate has expired",
    _CODES.ERR_CERT_NOT_YET_VALID: "the certificate is not valid yet; check this machine's clock",
}


class UntrustedError(PageError):
    """The server's certificates lead to no root that we know."""

    def __init__(self, what: str, chain: list[X509]) -> None:
        super().__init__(tls_failure(what))
        self.chain = chain


class Trust:
    """Makes TLS connections that verify the server. Threads may share it."""

    def __init__(self, own_file: str | None, folder: str | None) -> None:
        self._context = context = SSL.Context(SSL.TLS_CLIENT_METHOD)
        context.set_min_proto_version(SSL.TLS1_2_VERSION)
        # As in browsers: a server needs no RFC 5746, and gets no chance to pick a weak DH group.
        context.set_options(SSL.OP_LEGACY_SERVER_CONNECT | SSL.OP_NO_RENEGOTIATION | SSL.OP_ALL)
        context.set_cipher_list(b"DEFAULT:!kDHE")
        self._note = ""
        for file in trusted_files(own_file):
            try:
                context.load_verify_locations(file)
            except SSL.Error:
                if file == own_file:
                    self._note = f", as {own_file} is not a readable PEM file"
        if folder:
            with suppress(SSL.Error):
                context.load_verify_locations(None, folder)
        self._vouched_for: set[tuple[str, bytes]] = set()
        self._learned: set[bytes] = set()

    def connection(self, host: str, on_refusal: Callable[[PageError], None]) -> SSL.Connection:
        """A client's side, in memory. Before its handshake fails on a certificate, it says why."""
        host = host.removesuffix(".")

        def verify(connection: SSL.Connection, found: X509, code: int, depth: int, ok: int) -> bool:
            refusal = None if ok else self._refusal(host, connection, code)
            if not refusal and depth == 0 and not _is_for(found, host):
                refusal = PageError(tls_failure(f"the certificate is not for {host}"))
            if refusal:
                on_refusal(refusal)
            return not refusal

        connection = SSL.Connection(self._context)
        connection.set_verify(SSL.VERIFY_PEER, verify)
        if not _is_address(host):
            connection.set_tlsext_host_name(host.encode("ascii"))
        return connection

    def learn_issuers(self, chain: list[X509]) -> bool:
        """If the chain leads to a trusted root, keep its intermediates for later handshakes."""
        store = self._context.get_cert_store()
        assert store
        try:
            verified = X509StoreContext(store, chain[0], chain[1:]).get_verified_chain()
        except X509StoreContextError:
            return False
        # Each handshake still builds the whole chain: only a self-signed certificate can end one.
        for issuer in verified[1:-1]:
            if len(self._learned) < _MAX_LEARNED:
                self._learned.add(issuer.digest("sha256"))
                store.add_cert(issuer)
        return True

    def vouch_for(self, host: str, certificate: X509) -> None:
        """The operating system has accepted this certificate for this host."""
        if len(self._vouched_for) >= _MAX_LEARNED:
            self._vouched_for.clear()
        self._vouched_for.add((host.removesuffix("."), certificate.digest("sha256")))

    def _refusal(self, host: str, connection: SSL.Connection, code: int) -> PageError | None:
        if code not in _NO_TRUSTED_ROOT:
            names = (name for name, value in vars(_CODES).items() if value == code)
            check = next(names, f"number {code}").removeprefix("ERR_").replace("_", " ").lower()
            what = _OTHER_FAULTS.get(code, f"the certificate fails a check ({check})")
            return PageError(tls_failure(what))
        chain = connection.get_peer_cert_chain() or []
        if chain and (host, chain[0].digest("sha256")) in self._vouched_for:
            return None
        return UntrustedError(_NO_TRUSTED_ROOT[code] + self._note, chain)


def trust() -> Trust:
    """The process's policy. Loading the roots takes a while, so it is done once, when needed."""
    folder = os.environ.get("SSL_CERT_DIR") or ssl.get_default_verify_paths().openssl_capath
    return _trust(os.environ.get("SSL_CERT_FILE"), folder)


_trust = lru_cache(maxsize=1)(Trust)


def trusted_files(own_file: str | None) -> list[str]:
    """The files of trusted roots. The stores of macOS and Windows are no files: see issuers.py."""
    default = ssl.get_default_verify_paths().openssl_cafile
    system = [file for file in (*_SYSTEM_FILES, default) if Path(file).is_file()]
    return list(dict.fromkeys(filter(None, [certifi.where(), *system[:1], own_file])))


def _is_for(certificate: X509, host: str) -> bool:
    verify = verify_certificate_ip_address if _is_address(host) else verify_certificate_hostname
    try:
        verify(certificate.to_cryptography(), host)
    except (VerificationError, NamingError, ValueError):
        return False
    return True


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
