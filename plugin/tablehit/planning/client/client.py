"""Sends one request to one model, with bounded retries. Importing this module loads `openai`, which is slow."""

import asyncio
import json
import random
import time
from dataclasses import replace
from http.cookiejar import CookieJar, DefaultCookiePolicy

import openai

from tablehit.common.event_loop import in_thread, on_caller_loop
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError
from tablehit.planning.client.endpoint import Endpoint
from tablehit.planning.client.errors import BadRequestError, Rejection
from tablehit.planning.client.quirks import Changes, Quirks
from tablehit.settings import Settings

OpenAIClient = openai.OpenAI | openai.AsyncOpenAI

_FIRST_WAIT = 0.25
_LONGEST_WAIT = 8.0
_CONNECT_SECONDS = 5.0
_GUESSES_TO_BELIEVE = 3
_TRANSIENT = ("model_unavailable", "model_rate_limited")


class Connections:
    """The HTTP connection pool. All tenants share it, so it keeps no cookies."""

    def __init__(self) -> None:
        self._http = openai.DefaultAsyncHttpxClient(cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])))

    def client(self, endpoint: Endpoint) -> openai.AsyncOpenAI:
        """Return an `openai` client for the endpoint, on these connections."""
        client = openai.AsyncOpenAI(
            base_url=endpoint.root,
            default_query=endpoint.query,
            api_key=endpoint.api_key or "none",
            max_retries=0,
            http_client=self._http,
        )
        if not endpoint.from_openai_variables:  # what the client read from OPENAI_* is not for another server
            client.organization = client.project = None
            client._custom_headers = {}
        if "api-version" in endpoint.query and endpoint.api_key:  # Azure's deployments take a key in their own header
            client._custom_headers = {**client._custom_headers, "api-key": endpoint.api_key}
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
        self._quirks = Quirks.known_for(endpoint.host)
        self._guesses_in_a_row = 0
        self._paused_until = 0.0

    async def complete(self, body: Json, settings: Settings, deadline: float) -> Json:
        """Send a request, and return the chat completion. `deadline` is on the clock of `time.monotonic`."""
        quirks, failures = self._quirks, 0
        learned: Changes = {}
        while True:
            if (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause * random.uniform(1, 1.2))
            reply = await self._post(quirks.adapt(body, settings.reply_tokens), deadline - time.monotonic())
            if not isinstance(reply, Rejection):
                self._remember(learned, quirks)
                return reply
            failure = reply.failure(self._endpoint)
            if remedy := reply.is_about_request(failure) and quirks.remedy(
                str(reply.body), body, settings.reply_tokens, may_guess=isinstance(failure, BadRequestError)
            ):
                changes, lasts = remedy
                quirks = replace(quirks, **changes)
                learned |= changes if lasts else {}
                continue
            wait = reply.pause or min(_FIRST_WAIT * 2**failures, _LONGEST_WAIT) * random.uniform(0.75, 1.25)
            failures += 1
            if (
                failure.code not in _TRANSIENT
                or failures > settings.model_retries
                or time.monotonic() + wait >= deadline
            ):
                raise failure
            if failure.code == "model_rate_limited":
                self._paused_until = max(self._paused_until, time.monotonic() + wait)
            else:
                await asyncio.sleep(wait)

    def _remember(self, learned: Changes, worked: Quirks) -> None:
        """Keep what the server asked for in so many words; and a plainer format that it has needed time after time."""
        self._quirks = replace(self._quirks, **learned)
        self._guesses_in_a_row = self._guesses_in_a_row + 1 if worked.format_steps > self._quirks.format_steps else 0
        if self._guesses_in_a_row >= _GUESSES_TO_BELIEVE:
            self._quirks = replace(self._quirks, format_steps=worked.format_steps)

    async def _post(self, body: Json, seconds: float) -> Json | Rejection:
        timeout = openai.Timeout(max(seconds, 0) + 1, connect=_CONNECT_SECONDS)
        options: openai.RequestOptions = {"max_retries": 0, "timeout": timeout, "security": {"bearer_auth": True}}
        client, path = self._client, "/chat/completions"
        try:
            if isinstance(client, openai.AsyncOpenAI):
                sending = client.post(path, cast_to=bytes, body=body, options=options)
                content = await (on_caller_loop(sending) if self._borrowed else sending)
            else:
                content = await in_thread(lambda: client.post(path, cast_to=bytes, body=body, options=options))
        except openai.APIStatusError as error:
            return Rejection(error.status_code, error.body, error.response.headers)
        except openai.APIError:
            return Rejection(None)
        try:
            completion = json.loads(content)
        except (ValueError, RecursionError):
            completion = None
        if not isinstance(completion, dict):
            raise TablehitError("model_reply", "The model's server does not reply with JSON. Check base_url.")
        return Rejection.within(completion) or completion
