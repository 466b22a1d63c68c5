"""Sends one request to one model, with bounded retries. Importing this module loads `openai`, which is slow."""

import asyncio
import json
import random
import time
from http.cookiejar import CookieJar, DefaultCookiePolicy

import openai

from tablehit.common.event_loop import in_thread, on_caller_loop
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError
from tablehit.planning.client.endpoint import Endpoint
from tablehit.planning.client.errors import BadRequestError, retry_after, status_failure
from tablehit.planning.client.quirks import Quirks

OpenAIClient = openai.OpenAI | openai.AsyncOpenAI

_FIRST_WAIT = 0.25
_LONGEST_WAIT = 8.0
_CONNECT_SECONDS = 5.0
_TRANSIENT = ("model_unavailable", "model_rate_limited")


class Connections:
    """The HTTP connection pool. All tenants share it, so it keeps no cookies."""

    def __init__(self) -> None:
        self._http = openai.DefaultAsyncHttpxClient(cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])))

    def client(self, endpoint: Endpoint) -> openai.AsyncOpenAI:
        """Return an `openai` client for the endpoint, on these connections."""
        client = openai.AsyncOpenAI(
            base_url=endpoint.base_url, api_key=endpoint.api_key or "none", max_retries=0, http_client=self._http
        )
        if not endpoint.from_openai_variables:  # what the client read from OPENAI_* is not for another server
            client.organization = client.project = None
            client._custom_headers = {}
        return client

    async def close(self) -> None:
        await self._http.aclose()


class ModelClient:
    """Sends requests to one model on one server.

    It remembers what they accept, and holds every caller back while the server asks for a pause. A `borrowed` client
    is the host's own, and runs on the host's event loop.
    """

    def __init__(self, client: OpenAIClient, endpoint: Endpoint, *, borrowed: bool) -> None:
        self._client, self._endpoint, self._borrowed = client, endpoint, borrowed
        self._quirks = Quirks()
        self._paused_until = 0.0

    async def complete(self, body: Json, retries: int, deadline: float) -> Json:
        """Send a request, and return the chat completion. `deadline` is on the clock of `time.monotonic`."""
        quirks, failures = self._quirks, 0
        while True:
            if (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause * random.uniform(1, 1.2))
            sent, pause_asked = quirks.adapt(body), None
            try:
                completion = await self._post(sent, deadline - time.monotonic())
            except openai.APIStatusError as error:
                failure = status_failure(error.status_code, error.body, self._endpoint)
                pause_asked = retry_after(error.response.headers)
            except openai.APIError:
                failure = TablehitError("model_unavailable", "The model's server cannot be reached. Check base_url.")
            else:
                self._quirks = quirks
                return completion
            if isinstance(failure, BadRequestError) and (more_quirks := quirks.after_rejection(failure.message, sent)):
                quirks = more_quirks
                continue
            wait = pause_asked or min(_FIRST_WAIT * 2**failures, _LONGEST_WAIT) * random.uniform(0.75, 1.25)
            failures += 1
            if failure.code not in _TRANSIENT or failures > retries or time.monotonic() + wait >= deadline:
                raise failure
            if failure.code == "model_rate_limited":
                self._paused_until = max(self._paused_until, time.monotonic() + wait)
            else:
                await asyncio.sleep(wait)

    async def _post(self, body: Json, seconds: float) -> Json:
        timeout = openai.Timeout(max(seconds, 0) + 1, connect=_CONNECT_SECONDS)
        options: openai.RequestOptions = {"max_retries": 0, "timeout": timeout, "security": {"bearer_auth": True}}
        client, path = self._client, "/chat/completions"
        if isinstance(client, openai.AsyncOpenAI):
            sending = client.post(path, cast_to=bytes, body=body, options=options)
            content = await (on_caller_loop(sending) if self._borrowed else sending)
        else:
            content = await in_thread(lambda: client.post(path, cast_to=bytes, body=body, options=options))
        try:
            completion = json.loads(content)
        except (ValueError, RecursionError):
            completion = None
        if not isinstance(completion, dict):
            raise TablehitError("model_reply", "The model's server does not reply with JSON. Check base_url.")
        return completion
