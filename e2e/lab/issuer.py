"""A small OpenID Connect issuer with one client. It asks for no password: whoever comes is `person`."""

import base64
import hashlib
import json
import secrets
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from lab.api import Object
from lab.clock import HOUR, now
from lab.pki import Authority
from lab.process import LOOPBACK, run

CLIENT_ID, CLIENT_SECRET = "costs", "lab-client-secret"


def _encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Issuer(ThreadingHTTPServer):
    def __init__(self, folder: Path) -> None:
        super().__init__((LOOPBACK, 0), _Handler)
        self.url = f"https://{LOOPBACK}:{self.server_port}"
        self.person: Object = {}
        """The claims of the next ID token, be it new or refreshed."""
        self.refreshes = 0
        self.authority = Authority(folder)
        self._key = folder / "signing.key"
        run(["openssl", "genrsa", "-out", self._key, "2048"])
        self._challenges: dict[str, str] = {}
        self._refresh_token = secrets.token_hex(16)

        pair, tls = self.authority.server("issuer"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(pair.certificate, pair.key)
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()

    def api_server_flags(self) -> list[str]:
        """With these, RBAC knows its people and groups as oidc:NAME."""
        return [
            f"--oidc-issuer-url={self.url}",
            f"--oidc-ca-file={self.authority.certificate}",
            f"--oidc-client-id={CLIENT_ID}",
            "--oidc-username-claim=email",
            "--oidc-username-prefix=oidc:",
            "--oidc-groups-claim=groups",
            "--oidc-groups-prefix=oidc:",
        ]

    def id_token(self, person: Object) -> str:
        claims = {"iss": self.url, "aud": CLIENT_ID, "iat": now(), "exp": now() + HOUR, **person}
        text = ".".join(_encode(json.dumps(part).encode()) for part in ({"alg": "RS256", "kid": "lab"}, claims))
        sign = ["openssl", "dgst", "-sha256", "-sign", str(self._key)]
        return f"{text}.{_encode(subprocess.check_output(sign, input=text.encode()))}"

    def discovery(self) -> Object:
        return {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "jwks_uri": f"{self.url}/keys",
            "id_token_signing_alg_values_supported": ["RS256"],
            "code_challenge_methods_supported": ["S256"],
        }

    def keys(self) -> Object:
        printed = subprocess.check_output(["openssl", "rsa", "-in", self._key, "-noout", "-modulus"], text=True)
        modulus = _encode(bytes.fromhex(printed.partition("=")[2]))
        return {"keys": [{"kty": "RSA", "use": "sig", "alg": "RS256", "kid": "lab", "n": modulus, "e": "AQAB"}]}

    def authorize(self, query: dict[str, str]) -> str:
        """Returns where the browser goes next."""
        code = secrets.token_hex(16)
        self._challenges[code] = query["code_challenge"]
        return f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"

    def redeem(self, form: dict[str, str]) -> Object | None:
        if form["grant_type"] == "refresh_token":
            valid = form["refresh_token"] == self._refresh_token
            self.refreshes += valid
        else:
            proof = _encode(hashlib.sha256(form["code_verifier"].encode()).digest())
            valid = self._challenges.pop(form["code"], None) == proof
        tokens = {
            "access_token": "unused",
            "id_token": self.id_token(self.person),
            "refresh_token": self._refresh_token,
        }
        return {"token_type": "Bearer", "expires_in": HOUR, **tokens} if valid else None


class _Handler(BaseHTTPRequestHandler):
    server: Issuer

    def do_GET(self) -> None:
        target = urlsplit(self.path)
        match target.path:
            case "/.well-known/openid-configuration":
                self._answer(200, self.server.discovery())
            case "/keys":
                self._answer(200, self.server.keys())
            case "/authorize":
                self._answer(302, {}, Location=self.server.authorize(dict(parse_qsl(target.query))))
            case _:
                self._answer(404, {})

    def do_POST(self) -> None:
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if (
            self.headers["Authorization"]
            != "Basic " + base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        ):
            self._answer(401, {"error": "invalid_client"})
        elif tokens := self.server.redeem(form):
            self._answer(200, tokens)
        else:
            self._answer(400, {"error": "invalid_grant"})

    def _answer(self, status: int, content: Object, **headers: str) -> None:
        body = json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: object) -> None:
        pass
