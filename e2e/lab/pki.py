"""A throwaway certificate authority."""

from dataclasses import dataclass
from pathlib import Path

from lab.process import LOOPBACK, run

# Only `openssl ca` can date a certificate back, which an operator whose clock is set to the past needs.
_CONFIG = """
[ca]
default_ca = lab
[lab]
database = {folder}/index
new_certs_dir = {folder}
rand_serial = yes
unique_subject = no
default_md = sha256
default_startdate = 20200101000000Z
default_days = 365
policy = subject
[subject]
commonName = supplied
organizationName = optional
[authority]
basicConstraints = critical, CA:true
keyUsage = critical, keyCertSign
[server]
extendedKeyUsage = serverAuth
subjectAltName = IP:{address}, DNS:localhost
[client]
extendedKeyUsage = clientAuth
"""


@dataclass(frozen=True)
class KeyPair:
    certificate: Path
    key: Path


class Authority:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir()
        (folder / "index").touch()
        (folder / "config").write_text(_CONFIG.format(folder=folder, address=LOOPBACK))
        self._key = folder / "authority.key"
        self.certificate = self._issue("authority", f"/CN={folder.name}", "authority", "-selfsign").certificate

    def server(self, name: str) -> KeyPair:
        """For a server on loopback."""
        return self._issue(name, f"/CN={name}", "server", "-cert", self.certificate)

    def client(self, user: str, group: str) -> KeyPair:
        return self._issue(user, f"/CN={user}/O={group}", "client", "-cert", self.certificate)

    def _issue(self, name: str, subject: str, extensions: str, *signer: str | Path) -> KeyPair:
        certificate, key, request = (self._folder / f"{name}.{suffix}" for suffix in ("crt", "key", "csr"))
        run(["openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", key])
        run(["openssl", "req", "-new", "-key", key, "-subj", subject, "-out", request])
        sign = ["openssl", "ca", "-batch", "-notext", f"-config={self._folder}/config", f"-extensions={extensions}"]
        run([*sign, *signer, "-keyfile", self._key, "-in", request, "-out", certificate])
        return KeyPair(certificate, key)
