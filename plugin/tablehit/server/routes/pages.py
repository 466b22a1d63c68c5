"""The files of the page at `/` and of the API's docs at `/docs`. They hold no data, and so need no key."""

from pathlib import Path

from fastapi import FastAPI
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

_SERVER = Path(__file__).parent.parent


def add_pages(app: FastAPI) -> None:
    _add_page(app, "/", "/page", _SERVER / "page" / "static")
    _add_page(app, "/docs", "/docs", _SERVER / "api_docs")


def _add_page(app: FastAPI, path: str, files_path: str, folder: Path) -> None:
    @app.api_route(path, methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(folder / "index.html")

    app.mount(files_path, StaticFiles(directory=folder, check_dir=False))
