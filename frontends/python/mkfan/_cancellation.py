"""Blocking calls as coroutines, and how a blocking call learns that its task was cancelled."""
import contextlib
import contextvars
import functools
import sys
import threading
from collections.abc import Callable, Coroutine
from typing import Any, ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

POLL_SECONDS = 0.1

_cancelled: contextvars.ContextVar[threading.Event | None] = contextvars.ContextVar("cancelled", default=None)


class Cancellation:
    """Watches the task on whose behalf this thread is blocked, if there is one."""

    def __init__(self) -> None:
        self._event = _cancelled.get()
        self._requests = _requests_to_cancel()

    def check(self) -> None:
        if (self._event and self._event.is_set()) or _requests_to_cancel() > self._requests:
            raise KeyboardInterrupt


def _requests_to_cancel() -> int:
    """Since Python 3.11, `asyncio.run` turns Ctrl-C into such a request, which a blocked task would not notice."""
    if sys.version_info >= (3, 11) and "asyncio" in sys.modules:
        with contextlib.suppress(RuntimeError):  # No loop runs in this thread.
            task = sys.modules["asyncio"].current_task()
            return int(task.cancelling()) if task else 0
    return 0


def awaitable(function: Callable[Parameters, Result]) -> Callable[Parameters, Coroutine[Any, Any, Result]]:
    """A cancelled task ends only once `function` has, as it does at a first Ctrl-C."""
    @functools.wraps(function)
    async def call(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        import asyncio  # Here, since it would double the time that each `mkfan` command takes to start.
        from concurrent.futures import ThreadPoolExecutor

        cancelled, context = threading.Event(), contextvars.copy_context()
        context.run(_cancelled.set, cancelled)
        # A run can take a day, so it has no place in the loop's small pool.
        pool = ThreadPoolExecutor(1, "mkfan")
        work = asyncio.wrap_future(pool.submit(lambda: context.run(function, *args, **kwargs)))
        pool.shutdown(wait=False)
        try:
            while not work.done():
                # ipykernel notes an interrupt without waking its loop, which would then sleep until the run's end.
                await asyncio.wait([work], timeout=POLL_SECONDS)
        except asyncio.CancelledError:
            cancelled.set()
            work.add_done_callback(lambda done: done.exception())  # Or the loop would log it as lost.
            while not work.done():
                with contextlib.suppress(asyncio.CancelledError):
                    await asyncio.wait([work])
            raise
        return work.result()

    call.__name__ += "_async"
    call.__qualname__ += "_async"
    return call
