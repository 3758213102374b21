"""The rule is tried on text alone, or on the tests' own receiver. No name is really looked up."""

import socket
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from farm.integrations.webhooks import addresses, posting
from tests.farm.integrations.receiver import Receiver

PRIVATE = ["127.0.0.1", "10.1.2.3", "172.16.0.9", "192.168.1.20", "100.64.0.7", "::1", "fd00::7", "fec0::7"]
WRAPPED = ["::ffff:10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::1"]
NEVER = ["169.254.7.7", "fe80::7", "::ffff:169.254.7.7", "0.0.0.0", "::", "224.0.0.7", "255.255.255.255"]


def allowed(address, allow_private):
    try:
        addresses.check(address, allow_private)
    except addresses.Refused:
        return False
    return True


def test_which_addresses_the_rule_lets_through():
    public = ["1.2.3.4", "2a00::7"]
    every = public + PRIVATE + WRAPPED + NEVER
    assert [address for address in every if allowed(address, False)] == public
    assert [address for address in every if allowed(address, True)] == public + PRIVATE + WRAPPED


@pytest.mark.parametrize(
    "url",
    [
        "ftp://a.test/",
        "a.test",
        "http://",
        "http://a.test:99999/",
        "http://me:pw@a.test/",
        "http://[::1",
        "http://a..test",
    ],
)
def test_an_address_that_cannot_be_used_is_refused_when_saved(api, url):
    assert "url" in api.post("/api/v1/webhooks/", {"url": url, "events": ["clip.done"]}).json()


@pytest.fixture
def looked_up(monkeypatch):
    """Every name leads to this computer."""
    names, real = [], socket.getaddrinfo

    def look_up(host, *args, **options):
        names.append(host)
        return real("127.0.0.1", *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return names


def post(url, allow_private):
    return posting.post(url, allow_private, b"{}", {}, 10)


def test_a_private_host_is_reached_only_once_it_is_allowed(api, looked_up):
    with Receiver() as receiver:
        assert "url" in api.post("/api/v1/webhooks/", {"url": receiver.url, "events": ["clip.done"]}).json()
        named = f"http://hooks.test:{receiver.server_port}/"
        for url in (receiver.url, named):
            assert "private address" in post(url, allow_private=False).error
        assert receiver.received == []
        looked_up.clear()
        assert post(named, allow_private=True).status == 204
    assert receiver.received[0][1]["Host"] == f"hooks.test:{receiver.server_port}"
    assert looked_up.count("hooks.test") == 1  # a second look-up could give another answer


def certificate(name):
    key, subject, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string(f"CN={name}"),
        datetime.now(UTC),
    )
    draft = x509.CertificateBuilder(
        subject, subject, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
    )
    signed = draft.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False).sign(
        key, hashes.SHA256()
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    return key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain) + signed.public_bytes(pem)


def test_https_needs_a_trusted_certificate_for_the_name(looked_up, tmp_path, monkeypatch):
    (pem := tmp_path / "hooks.pem").write_bytes(certificate("hooks.test"))
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(pem)
    with Receiver(tls) as receiver:
        assert "not trusted" in post(f"https://hooks.test:{receiver.server_port}/", True).error
        monkeypatch.setattr(posting, "_tls", lambda: ssl.create_default_context(cafile=pem))
        assert "not trusted" in post(f"https://other.test:{receiver.server_port}/", True).error
        assert post(f"https://hooks.test:{receiver.server_port}/", True).status == 204
    assert len(receiver.received) == 1
