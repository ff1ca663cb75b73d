"""Certificates that name their issuer's address, and a server too old for RFC 5746."""

import hashlib
import hmac
import socket
import struct
import threading
from contextlib import contextmanager, suppress

import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.ciphers.aead import AESGCM


def der(pem):
    return x509.load_pem_x509_certificate(pem.bytes()).public_bytes(serialization.Encoding.DER)


def without_chain(issuer, host, issuer_url):
    """A server's certificate that comes alone, and says where its issuer's is."""
    usual = issuer.issue_cert(host)
    model = x509.load_pem_x509_certificate(usual.cert_chain_pems[0].bytes())
    where = x509.UniformResourceIdentifier(issuer_url)
    access = x509.AccessDescription(x509.oid.AuthorityInformationAccessOID.CA_ISSUERS, where)
    builder = x509.CertificateBuilder(
        model.issuer,
        model.subject,
        model.public_key(),
        model.serial_number,
        model.not_valid_before_utc.replace(tzinfo=None),
        model.not_valid_after_utc.replace(tzinfo=None),
        list(model.extensions),
    ).add_extension(x509.AuthorityInformationAccess([access]), critical=False)
    signed = builder.sign(_key(issuer), hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
    return trustme.LeafCert(usual.private_key_pem.bytes(), signed, [])


@contextmanager
def legacy_server(authority, response):
    """Yields its origin. OpenSSL cannot leave RFC 5746 out, so this speaks TLS 1.2 by hand."""

    def serve():
        with suppress(OSError):
            while True:
                with listener.accept()[0] as connection, suppress(OSError, struct.error):
                    _answer(connection, leaf, response)

    leaf = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"https://127.0.0.1:{listener.getsockname()[1]}"
        with suppress(OSError):
            listener.shutdown(socket.SHUT_RDWR)


def _answer(connection, leaf, response):
    """TLS_RSA_WITH_AES_128_GCM_SHA256, with no extensions."""

    def receive():
        (size,) = struct.unpack(">3xH", connection.recv(5, socket.MSG_WAITALL))
        return connection.recv(size, socket.MSG_WAITALL)

    def send(kind, data):
        connection.sendall(bytes([kind, 3, 3]) + len(data).to_bytes(2) + data)

    def send_sealed(kind, number, data):
        count = number.to_bytes(8)
        header = count + bytes([kind, 3, 3]) + len(data).to_bytes(2)
        send(kind, count + AESGCM(keys[16:32]).encrypt(keys[36:40] + count, data, header))

    hello = receive()
    theirs, ours = hello[6:38], bytes(range(32))
    reply = b"\x02" + _sized(b"\x03\x03" + ours + b"\x00\x00\x9c\x00")
    reply += b"\x0b" + _sized(_sized(_sized(der(leaf.cert_chain_pems[0])))) + b"\x0e" + _sized(b"")
    send(22, reply)
    exchange, _cipher_change, _finished = receive(), receive(), receive()
    secret = _key(leaf).decrypt(exchange[6:], PKCS1v15())
    master = _expand(secret, b"master secret" + theirs + ours, 48)
    keys = _expand(master, b"key expansion" + ours + theirs, 40)
    said = hello + reply + exchange
    for label in (b"client finished", b"server finished"):
        finished = b"\x14" + _sized(_expand(master, label + hashlib.sha256(said).digest(), 12))
        said += finished
    send(20, b"\x01")
    send_sealed(22, 0, finished)
    receive()
    send_sealed(23, 1, response)


def _key(owner):
    return serialization.load_pem_private_key(owner.private_key_pem.bytes(), None)


def _sized(data):
    return len(data).to_bytes(3) + data


def _expand(secret, seed, size):
    chained, output = seed, b""
    while len(output) < size:
        chained = hmac.digest(secret, chained, "sha256")
        output += hmac.digest(secret, chained + seed, "sha256")
    return output[:size]
