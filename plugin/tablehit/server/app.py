"""The HTTP application: its routes, and the middleware around them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route

from tablehit.analyst import Analyst
from tablehit.collection.collection import Collection
from tablehit.files import Folder
from tablehit.server.counted_toolbox import CountedToolbox
from tablehit.server.errors import ErrorBody, ErrorResponder, handle_error
from tablehit.server.indexing import indexing
from tablehit.server.middleware.authorization import Authorization
from tablehit.server.middleware.browser_headers import BrowserHeaders
from tablehit.server.middleware.limits import RequestLimits
from tablehit.server.middleware.metrics import Metrics, RequestObserver
from tablehit.server.routes.audit import add_audit_routes
from tablehit.server.routes.dify import add_dify_route
from tablehit.server.routes.export import add_export_route
from tablehit.server.routes.files import add_file_routes
from tablehit.server.routes.json_bodies import JsonRoute
from tablehit.server.routes.knowledge import add_knowledge_routes
from tablehit.server.routes.mcp import mcp_server
from tablehit.server.routes.overview import add_overview_route
from tablehit.server.routes.pages import add_pages
from tablehit.server.routes.questions import add_question_routes
from tablehit.server.routes.sheets import add_sheet_route
from tablehit.server.routes.status import add_status_route
from tablehit.server.served_files import ServedFiles
from tablehit.server.settings import ServerSettings
from tablehit.server.uploads import Uploads


def create_app(analyst: Analyst, root: Path | Collection, settings: ServerSettings) -> FastAPI:
    """Return the HTTP application over the files under `root`. The caller closes `analyst`, after its lifespan."""
    metrics = Metrics()
    uploads = Uploads(analyst, settings, root.root if isinstance(root, Collection) else root.resolve())
    metrics.uploads.set_function(lambda: uploads.count)
    metrics.upload_bytes.set_function(lambda: uploads.size)
    files = ServedFiles(root if isinstance(root, Collection) else Folder(root), uploads)
    toolbox = CountedToolbox(analyst, files, metrics)
    mcp = StreamableHTTPSessionManager(  # `Authorization` checks Host and Origin for it
        mcp_server(toolbox), json_response=True, stateless=True, max_request_body_size=settings.max_body_bytes
    )

    router = APIRouter(
        route_class=JsonRoute,
        dependencies=[Security(HTTPBearer(auto_error=False))]
        if settings.key or settings.admin_key
        else [],  # only for the OpenAPI docs
        responses={"default": {"model": ErrorBody, "description": "A failure."}},
    )
    add_question_routes(router, toolbox, files, settings)
    add_file_routes(router, toolbox, uploads, settings)
    add_export_route(router, toolbox)
    add_sheet_route(router, toolbox)
    add_status_route(router, toolbox, settings)
    add_dify_route(router, toolbox)
    add_knowledge_routes(router, toolbox)
    add_audit_routes(router, toolbox)
    add_overview_route(router, analyst, files.collection)

    @router.get("/metrics", response_class=Response)
    async def prometheus_metrics() -> Response:
        """In Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with uploads.running(), mcp.run(), indexing(analyst, files.collection):
            yield

    app = FastAPI(
        title="tablehit",
        summary="Exact answers from spreadsheets.",
        version=version("tablehit"),
        lifespan=lifespan,
        docs_url=None,  # FastAPI's own loads from another host
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=dict.fromkeys([HTTPException, RequestValidationError], handle_error),
    )
    app.include_router(router)
    add_pages(app)
    app.routes.append(Route("/mcp", StreamableHTTPASGIApp(mcp)))

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """Needs no key, and never waits in the queue."""
        return {"status": "ok"}

    paths = frozenset(route.path for route in [*app.routes, *router.routes] if isinstance(route, Route))
    app.user_middleware = _middleware(settings, metrics, paths)
    return app


def _middleware(settings: ServerSettings, metrics: Metrics, paths: frozenset[str]) -> list[Middleware]:
    """Return the middleware, outermost first. All of it is plain ASGI, which costs microseconds."""
    cors = Middleware(CORSMiddleware, settings.allowed_origins, allow_methods=["*"], allow_headers=["*"])
    return [
        Middleware(RequestObserver, metrics, paths),
        Middleware(BrowserHeaders),
        *([cors] if settings.allowed_origins else []),
        Middleware(ErrorResponder),
        Middleware(Authorization, settings),
        Middleware(RequestLimits, settings),
    ]
