"""One event loop on a thread of its own, which serves sync and async callers alike."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import CancelledError, Future
from typing import Any, TypeVar, cast

from tablehit.errors import TablehitError

T = TypeVar("T")

_caller_loop = contextvars.ContextVar[asyncio.AbstractEventLoop | None]("tablehit_caller_loop", default=None)


def _closed_error() -> TablehitError:
    return TablehitError("invalid_argument", "This Analyst is closed. Make a new one.")


class LoopThread:
    """Runs coroutines on its own event loop. That starts with the first of them, so an idle Analyst has no thread."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._thread: threading.Thread | None = None
        self._closed = False

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Run `work` on the loop and wait for its result."""
        if threading.current_thread() is self._thread:
            work.close()
            raise TablehitError("invalid_argument", "Use the async methods inside an async callback.")
        future = self._submit(work)
        try:
            return future.result()
        except CancelledError:
            raise _closed_error() from None
        finally:
            future.cancel()  # on Ctrl-C

    async def run_async(self, work: Coroutine[Any, Any, T]) -> T:
        """Run `work` on the loop and await its result, from this loop or any other."""
        if threading.current_thread() is self._thread:
            return await work
        token = _caller_loop.set(asyncio.get_running_loop())
        try:
            future = self._submit(work)
        finally:
            _caller_loop.reset(token)
        try:
            return await asyncio.wrap_future(future)
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if task and not task.cancelling():
                raise _closed_error() from None
            raise

    def close(self, cleanup: Callable[[], Awaitable[None]]) -> None:
        """Cancel what is running, then await `cleanup` on the loop."""
        with self._lock:
            loop, thread, self._loop, self._closed = self._loop, self._thread, None, True
        if loop and thread:
            asyncio.run_coroutine_threadsafe(_wind_down(cleanup), loop)
            if thread is not threading.current_thread():
                thread.join(10)

    def _submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        with self._lock:
            if self._closed:
                work.close()
                raise _closed_error()
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                self._thread = threading.Thread(target=_serve, args=[self._loop], name="tablehit", daemon=True)
                self._thread.start()
            return asyncio.run_coroutine_threadsafe(work, self._loop)


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()


async def _wind_down(cleanup: Callable[[], Awaitable[None]]) -> None:
    try:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await cleanup()
    finally:
        loop = asyncio.get_running_loop()
        loop.call_soon(loop.stop)


def complete_with(future: Future[T], function: Callable[[], T]) -> None:
    """Give `future` the outcome of `function`, unless it was cancelled first."""
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)


async def in_thread(function: Callable[..., T], *arguments: Any) -> T:
    """Call `function` on a thread of its own.

    Unlike with `asyncio.to_thread`, a call that hangs holds up neither other calls nor the program's exit.
    """
    future: Future[T] = Future()
    context = contextvars.copy_context()
    threading.Thread(
        target=complete_with, args=[future, lambda: context.run(function, *arguments)], daemon=True
    ).start()
    return await asyncio.wrap_future(future)


async def on_caller_loop(work: Awaitable[T]) -> T:
    """Await the host's own coroutine on the host's loop, to which its connections are bound."""
    loop = _caller_loop.get()
    if loop is None or loop.is_closed() or loop is asyncio.get_running_loop():
        return await work

    async def wait() -> T:
        return await work

    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(wait(), loop))


async def call_host(function: Callable[..., T | Awaitable[T]], *arguments: Any) -> T:
    """Call a function of the host's, sync or async, without blocking the loop."""
    result = function(*arguments) if inspect.iscoroutinefunction(function) else await in_thread(function, *arguments)
    return cast("T", await on_caller_loop(result) if inspect.isawaitable(result) else result)
