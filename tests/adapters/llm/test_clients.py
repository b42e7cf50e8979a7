import ssl
from contextlib import AsyncExitStack, aclosing
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from support.asking import ask, error_of
from support.model_server import ModelServer
from turnplan import connect
from turnplan.adapters.llm.clients import REQUESTS_PER_CLIENT

pytestmark = pytest.mark.parametrize("provider", ["openai", "anthropic"])


async def test_a_stream_occupies_its_client_until_it_is_closed(served, provider):
    llm, _ = served("Hi", provider=provider)
    clients = llm.llm._clients

    async def next_client():
        async with clients.borrow() as client:
            return client

    first = await next_client()
    async with AsyncExitStack() as stack:
        for _ in range(REQUESTS_PER_CLIENT):
            assert await next_client() is first
            await anext(await stack.enter_async_context(aclosing(llm.stream(ask()))))
        assert await next_client() is not first
    assert await next_client() is first


def write_certificate(path):
    """For loopback, signed with its own key, and followed by that key."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=model")
    now, day = datetime.now(UTC), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path.write_bytes(certificate.public_bytes(Encoding.PEM) + private)
    return path


async def test_a_server_is_trusted_only_with_a_known_certificate(provider, tmp_path, monkeypatch):
    pytest.importorskip(provider)
    certificate, tls = write_certificate(tmp_path / "model.pem"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    server = ModelServer("Hi")
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    options = {"base_url": server.url.replace("http:", "https:"), "retries": 0}
    with server:
        async with connect(f"{provider}:m1", **options) as llm:
            assert "certificate" in str(await error_of(llm.complete(ask()))).lower()
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        async with connect(f"{provider}:m1", **options) as llm:
            assert (await llm.complete(ask())).text == "Hi"
