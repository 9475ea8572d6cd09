"""Who may ask: a browser that names this machine, and has the token.

The token is the first part of the path. A cookie would also go to every other port of this machine.
"""

import secrets
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

from werkzeug import Response

_HOSTS = ("127.0.0.1", "localhost")
_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'",
    ),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
]


class Gate:
    def __init__(self, app: WSGIApplication) -> None:
        self._app = app
        self.token = secrets.token_urlsafe(24)
        # Other users can read a browser's command line, so it is started with a token for one use.
        self.launch_token = secrets.token_urlsafe(24)
        self._is_launched = False

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        return self._answerer(environ)(
            environ, lambda status, headers, *error: start(status, headers + _HEADERS, *error)
        )

    def _answerer(self, environ: WSGIEnvironment) -> WSGIApplication:
        # A site can point its own name at this machine, but its requests still carry that name.
        if environ.get("HTTP_HOST", "").lower().partition(":")[0] in _HOSTS:
            given = (shift_path_info(environ) or "").encode()
            if secrets.compare_digest(given, self.token.encode()):
                return self._app
            if secrets.compare_digest(given, self.launch_token.encode()) and not self._is_launched:
                self._is_launched = True
                return Response(status=303, headers={"Location": f"/{self.token}/"})
        return Response("Open the whole address that was printed.\n", 403)
