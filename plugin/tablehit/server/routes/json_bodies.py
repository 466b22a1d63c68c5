"""JSON in and out, read strictly and written once."""

from collections.abc import Callable, Coroutine
from functools import cached_property
from typing import Any

import pydantic_core
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from tablehit.server.errors import RefusalError


class StrictBody(BaseModel):
    """The base of a request's body in which an unknown field is an error."""

    model_config = ConfigDict(extra="forbid")


class JsonReply(JSONResponse):
    """A JSON response. A route that returns one has its model in the OpenAPI docs, but is not validated again."""

    def render(self, content: Any) -> bytes:
        return pydantic_core.to_json(content, inf_nan_mode="null")


class _JsonRequest(Request):
    async def body(self) -> bytes:
        body = await super().body()
        if body and not self.headers.get("content-type", "").partition(";")[0].strip().lower().endswith("json"):
            raise RefusalError("wrong_content_type", "Send JSON, with the header Content-Type: application/json.")
        return body

    async def json(self) -> Any:
        await self.body()
        return self._parsed

    @cached_property
    def _parsed(self) -> Any:
        """The parsed body. `json.loads` would let in NaN and half a surrogate pair, which no reply can hold."""
        try:
            return pydantic_core.from_json(self._body, allow_inf_nan=False)
        except ValueError as error:
            raise RefusalError("invalid_argument", f"The body is not valid JSON: {error}.") from None


class JsonRoute(APIRoute):
    """A route that takes only strict JSON, sent as such."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def strictly(request: Request) -> Response:
            return await handle(_JsonRequest(request.scope, request.receive))

        return strictly
