"""Decides which requests are let in, and tells the browser what the page may do."""

import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from earmark.web import limits

_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


def guarded(app: ASGIApp, token: str | None, address: str = "127.0.0.1") -> ASGIApp:
    """Without a token only loopback's names are answered, so a site cannot get in by pointing its own name here.

    With one any name will do, since a browser sends the cookie only to the name that set it.
    """
    names = ["localhost", "127.0.0.1", "[::1]", address]
    return _Guard(app, token) if token else TrustedHostMiddleware(_Guard(app, None), names, www_redirect=False)


def too_large(path: str) -> str:
    if path == "/api/like":
        return f"an example may be {limits.EXAMPLE_BYTES >> 20} MB; cut it to the words that you want"
    return f"a request may be {limits.BODY_BYTES >> 10} KB; split it"


class _Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope)
        most = limits.EXAMPLE_BYTES if scope["path"] == "/api/like" else limits.BODY_BYTES
        answer = _check_origin(request) or self._check_token(request) or _check_size(request, most)
        await (answer or RequestBodyLimitMiddleware(self._app, most))(scope, receive, send_with_headers)

    def _check_token(self, request: Request) -> Response | None:
        if not self._token:
            return None
        # Cookies are shared among a machine's ports, and each may have a server with its own token.
        cookie = f"earmark-{(request.scope.get('server') or ('', 0))[1]}"
        if request.scope["path"] == "/" and self._is_token(request.query_params.get("token")):
            response = RedirectResponse("./", 303)
            response.set_cookie(cookie, self._token, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_token(bearer) or self._is_token(request.cookies.get(cookie)):
            return None
        return _refusal(401, "this server needs its token; open the address that `earmark serve` printed")

    def _is_token(self, offered: str | None) -> bool:
        return secrets.compare_digest((offered or "").encode(), (self._token or "").encode())


def _check_origin(request: Request) -> Response | None:
    """Another site may link to the page, but neither call the API nor embed a recording."""
    origin, path = request.headers.get("origin"), request.scope["path"]
    try:
        foreign = origin is not None and urlsplit(origin).netloc.lower() != request.headers.get("host", "").lower()
    except ValueError:
        foreign = True
    if foreign or (path != "/" and request.headers.get("sec-fetch-site") in ("cross-site", "same-site")):
        return _refusal(403, "this request came from another site; use Earmark's own page")
    return None


def _check_size(request: Request, most: int) -> Response | None:
    stated = request.headers.get("content-length", "")
    return _refusal(413, too_large(request.scope["path"])) if stated.isdecimal() and int(stated) > most else None


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status, {"www-authenticate": "Bearer"} if status == 401 else None)
