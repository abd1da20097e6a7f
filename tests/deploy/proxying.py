"""nginx with the shipped configuration, and a certificate from a private authority."""

import base64
import hashlib
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)
from rich.console import Console

from teamlore_core.settings import Settings
from teamlore_deploy.programs import Programs
from tests.deploy.composed import DEPLOY
from tests.harness import eventually

_BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


class Authority:
    def __init__(self, folder):
        self._key = ec.generate_private_key(ec.SECP256R1())
        signs_certificates = x509.KeyUsage(*[False] * 5, True, *[False] * 3)
        self._own = self._sign(
            "Test CA", self._key, x509.BasicConstraints(True, 0), signs_certificates
        )
        self.file = folder / "ca.pem"
        self.file.write_bytes(self._own.public_bytes(Encoding.PEM))

    @property
    def key_hash(self):
        key = self._key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        return base64.b64encode(hashlib.sha256(key).digest()).decode()

    def issue(self, address, folder):
        key = ec.generate_private_key(ec.SECP256R1())
        names = x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))])
        chain = (self._sign(address, key, names), self._own)
        (folder / "fullchain.pem").write_bytes(
            b"".join(c.public_bytes(Encoding.PEM) for c in chain)
        )
        (folder / "key.pem").write_bytes(
            key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        )

    def _sign(self, subject, key, *extensions):
        now = datetime.now(UTC)
        builder = x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string("CN=Test CA"),
            subject_name=x509.Name.from_rfc4514_string(f"CN={subject}"),
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=now - timedelta(hours=1),
            not_valid_after=now + timedelta(days=1),
        )
        # From 3.13, Python refuses a chain without these.
        identifiers = (
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
        )
        for extension in (*extensions, *identifiers):
            builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints))
        return builder.sign(self._key, hashes.SHA256())


@contextmanager
def nginx(folder, address, upstream_port):
    """Serve at the address, with the certificate that is in the folder."""
    site = (DEPLOY / "nginx.conf").read_text()
    site = site.replace("listen 443", "listen {}:{}".format(*address))
    site = site.replace(":7420", f":{upstream_port}").replace("/etc/ssl/teamlore", str(folder))
    buffers = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in _BUFFERS)
    user = f"{folder.owner()} {folder.group()}"
    (folder / "nginx.conf").write_text(
        f"user {user}; daemon off; master_process off; pid {folder}/nginx.pid; events {{}}\n"
        f"http {{ {buffers}\n{site} }}"
    )
    log = folder / "nginx.log"
    with subprocess.Popen([_program(), "-e", log, "-c", folder / "nginx.conf"]) as process:
        try:
            eventually(lambda: process.poll() is not None or _listens(address))
            assert process.poll() is None, log.read_text()
            yield
        finally:
            process.terminate()


def _program():
    if found := shutil.which("nginx"):
        return found
    programs = Programs(Settings.from_environment(os.environ).cache_folder, Console(stderr=True))
    return programs.from_conda("nginx", "nginx 1.*") / "sbin/nginx"


def _listens(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0
