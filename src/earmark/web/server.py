"""Opens the port, and runs the app on it until it is told to stop."""

import errno
import ipaddress
import logging
import re
import secrets
import socket
from contextlib import suppress
from dataclasses import dataclass

import uvicorn

from earmark.errors import EarmarkError
from earmark.web.app import create_app
from earmark.web.guard import guarded
from earmark.web.site import Site

_USUAL_PORT = 8327
_GRACE_SECONDS = 1


@dataclass(frozen=True)
class Door:
    listener: socket.socket
    token: str | None

    @property
    def url(self) -> str:
        """With the token, if there is one."""
        address, port, *_ = self.listener.getsockname()
        if ipaddress.ip_address(address).is_unspecified:
            address = socket.gethostname()
        host = f"[{address}]" if ":" in address else address
        return f"http://{host}:{port}/" + (f"?token={self.token}" if self.token else "")

    @property
    def is_loopback(self) -> bool:
        return ipaddress.ip_address(self.listener.getsockname()[0]).is_loopback


def token_for(address: str, chosen: str | None) -> str | None:
    if chosen and not re.fullmatch(r"[\w.~-]{16,200}", chosen, re.ASCII):
        raise EarmarkError("EARMARK_TOKEN: a token is 16 to 200 letters, digits, dots and dashes; or leave it unset")
    return chosen or (None if ipaddress.ip_address(address).is_loopback else secrets.token_urlsafe(24))


def open_door(host: str, port: int | None, token: str | None = None) -> Door:
    """Without a port it is the usual one or, if that is taken, any that is free."""
    try:
        family, *_, (address, *_) = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)[0]
        token = token_for(str(address), token)
        listener = socket.create_server((address, _USUAL_PORT if port is None else port), family=family)
    except (OSError, UnicodeError) as error:
        if port is None and getattr(error, "errno", None) == errno.EADDRINUSE:
            return open_door(host, 0, token)
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise EarmarkError(f"{host}: cannot listen there: {cause}; choose another --host or --port") from error
    # asyncio sets this only on sockets that it made. Without it each answer waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return Door(listener, token)


def serve_until_stopped(site: Site, door: Door) -> None:
    server = make_server(site, door)
    # A paused player holds its request open. To cut that off at the end is no error.
    logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
    with suppress(KeyboardInterrupt):
        server.run([door.listener])


def make_server(site: Site, door: Door) -> uvicorn.Server:
    """It logs no requests, since they say what was searched for."""
    app = guarded(create_app(site), door.token, door.listener.getsockname()[0])
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_level="error",
            access_log=False,
            ws="none",
            lifespan="on",
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
    )
