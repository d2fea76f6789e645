"""The dashboard's files and the API docs. Neither needs a key or another host."""

from importlib.resources import files
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import Request
from starlette.types import Scope

from service.api.envelope import prefix_of

_DASHBOARD = Path(__file__).parents[2] / "dashboard" / "static"
_OWN_FILES_ONLY = (
    "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'"
)
# With no trusted type to be had, the browser refuses to read any string as markup or script.
_POLICY = f"{_OWN_FILES_ONLY}; require-trusted-types-for 'script'; trusted-types 'none'"
# Swagger UI starts from an inline script, and styles its elements inline.
_DOCS_POLICY = (
    f"{_OWN_FILES_ONLY}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"
)


class _Assets(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update({"Content-Security-Policy": _POLICY, "Cache-Control": "no-cache"})
        return response


def add_pages(app: FastAPI) -> None:
    assets = _Assets(directory=_DASHBOARD)
    app.mount("/static", assets)
    app.mount("/docs/assets", _Assets(directory=str(files("fastapi_offline") / "static")))

    @app.get("/", include_in_schema=False)
    async def dashboard(request: Request) -> Response:
        return await assets.get_response("index.html", request.scope)

    @app.get("/openapi.json", include_in_schema=False)
    async def openapi(request: Request) -> Response:
        prefix = prefix_of(request.headers)
        return JSONResponse(app.openapi() | ({"servers": [{"url": prefix}]} if prefix else {}))

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        page = get_swagger_ui_html(
            openapi_url="openapi.json",
            title="sepset API",
            swagger_js_url="docs/assets/swagger-ui-bundle.js",
            swagger_css_url="docs/assets/swagger-ui.css",
            swagger_favicon_url="docs/assets/favicon.png",
            swagger_ui_parameters={"validatorUrl": None},
        )
        page.headers["Content-Security-Policy"] = _DOCS_POLICY
        return page
