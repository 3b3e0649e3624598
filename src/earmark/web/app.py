"""Puts the routes and the page together, and gives every error one form."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, JSONResponse
from starlette.staticfiles import StaticFiles

from earmark.errors import EarmarkError, MediaError, QueryError
from earmark.web import limits
from earmark.web.guard import too_large
from earmark.web.holdings import as_text
from earmark.web.routes import collecting, overview, playing, searches
from earmark.web.schema import Problem
from earmark.web.site import Site

_STATIC = Path(__file__).parent / "static"


def create_app(site: Site) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # A request holds a thread while it waits for its search, and the others must still get one.
        current_default_thread_limiter().total_tokens = 2 * limits.RUNNING_SEARCHES
        site.open()
        try:
            yield
        finally:
            site.close()

    app = FastAPI(
        title="Earmark",
        summary="Search, hear and collect speech.",
        version="1",
        lifespan=lifespan,
        openapi_url="/api/openapi.json",
        # Nothing leaves the machine. These viewers load from a CDN, and the environment could turn telemetry on.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses={"4XX": {"model": Problem}},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.site = site
    for module in (searches, playing, collecting, overview):
        app.include_router(module.router, prefix="/api")
    for kind in (EarmarkError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and modules would not load
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_route("/", lambda _: FileResponse(_STATIC / "index.html"), include_in_schema=False)
    return app


async def _explain(request: Request, error: Exception) -> JSONResponse:
    headers = None
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        subject = [part for part in first["loc"][:2] if isinstance(part, str)][-1]
        status, detail = 422, f"{subject}: {first['msg']}"
    elif isinstance(error, HTTPException):
        status, headers = error.status_code, error.headers
        detail = too_large(request.scope["path"]) if status == 413 else error.detail
    else:
        status, detail = 400 if isinstance(error, QueryError | MediaError) else 409, str(error)
    return JSONResponse({"detail": as_text(detail)}, status, headers)
