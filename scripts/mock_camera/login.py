"""A camera's login, which counts what was tried."""

import base64
import hashlib
import re

from .camera import Reply, Request


class Login:
    """A quirk that asks for a password, by Basic or by Digest with qop."""

    def __init__(self, password: str, digest: bool = True) -> None:
        self.password = password
        self.digest = digest
        self.failures: list[Request] = []

    def __call__(self, request: Request) -> Reply | None:
        given = request.headers.get("authorization")
        if given and self.correct(request.method, given):
            return None
        if given:
            self.failures.append(request)
        challenge = 'Digest realm="cam", nonce="n1", qop="auth"' if self.digest else 'Basic realm="cam"'
        return Reply(401, {"WWW-Authenticate": challenge})

    def correct(self, method: str, given: str) -> bool:
        if not self.digest:
            return given == "Basic " + base64.b64encode(f"admin:{self.password}".encode()).decode()

        def md5(*parts: str) -> str:
            return hashlib.md5(":".join(parts).encode()).hexdigest()
        fields = dict(re.findall(r'(\w+)="?([^",]*)', given))
        nonces = [fields.get(name, "") for name in ("nonce", "nc", "cnonce", "qop")]
        return fields.get("response") == md5(md5("admin", "cam", self.password), *nonces,
                                             md5(method, fields.get("uri", "")))
