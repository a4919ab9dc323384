"""Who may use the desk: a browser on this machine that has the token, from the desk's own pages."""

import secrets
from urllib.parse import urlsplit

from flask import abort, redirect, request
from werkzeug import Response

LOCAL_NAMES = "127.0.0.1", "localhost"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self) -> None:
        self.token = secrets.token_hex(24)
        self.single_use: set[str] = set()

    def single_use_token(self) -> str:
        """For the browser's command line, which the machine's other users can read."""
        self.single_use.add(token := secrets.token_hex(24))
        return token

    def knows(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(errors="replace"), self.token.encode())

    def admit(self) -> Response | None:
        """Refuses the request, or trades a token in its address for a cookie, or lets it pass."""
        own = urlsplit(request.host_url)
        if own.hostname not in LOCAL_NAMES:
            abort(403, "The desk answers only at 127.0.0.1.")
        elsewhere = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        followed_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
        if request.origin not in (None, f"http://{request.host}") or (elsewhere and not followed_link):
            abort(403, "The desk answers only its own pages.")

        cookie = f"labkit-desk-{own.port}"  # browsers share cookies between ports
        offered = request.args.get("token", "")
        if request.method == "GET" and (self.knows(offered) or offered in self.single_use):
            self.single_use.discard(offered)
            response = redirect(request.base_url)
            response.set_cookie(cookie, self.token, httponly=True, samesite="Lax")
            return response
        header = request.headers.get("Authorization", "").removeprefix("token ")
        if not (self.knows(request.cookies.get(cookie, "")) or self.knows(header)):
            abort(403, "Open the address that `labkit mark` printed, with its token. It is new at each start.")
        return None


def protect(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response
