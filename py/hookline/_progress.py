"""Shows how far a long call has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Concatenate, ParamSpec, TypeVar

from hookline import _core
from hookline.errors import raising

ProgressHandler = Callable[[str, float | None], object]
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_QUIET_S = 0.5
_BAR_WIDTH = 30
_handler: ContextVar[ProgressHandler | None] = ContextVar("hookline_progress", default=None)


@contextmanager
def progress(handler: ProgressHandler | None) -> Iterator[None]:
    """Within the block, long calls report to `handler` in place of the bar, or with None to nobody.

    It is called ten times a second with the task, such as `'importing'`, and the share that is
    done, or None if that is unknown. An exception that it raises cancels the call.
    """
    token = _handler.set(handler or (lambda _task, _share: None))
    try:
        yield
    finally:
        _handler.reset(token)


class _Bar:
    """On a terminal's standard error, or under a notebook's cell. It leaves nothing behind."""

    def __init__(self) -> None:
        self._start_s = time.monotonic()
        self._display: Any = None
        self._is_on_terminal = False

    def draw(self, task: str, share: float | None) -> None:
        elapsed_s = time.monotonic() - self._start_s
        if elapsed_s < _QUIET_S:
            return
        line = f"{task} {elapsed_s:.0f} s"
        if share is not None:
            line += f" {'█' * round(share * _BAR_WIDTH):░<{_BAR_WIDTH}} {share:4.0%}"
        ipython = sys.modules.get("IPython")
        if self._display is not None:
            self._display.update({"text/plain": line}, raw=True)
        elif ipython and hasattr(ipython.get_ipython(), "kernel"):
            self._display = ipython.display.display({"text/plain": line}, raw=True, display_id=True)
        elif sys.stderr is not None and sys.stderr.isatty():
            self._is_on_terminal = True
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._display is not None:
            self._display.update({"text/plain": ""}, raw=True)
        if self._is_on_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def call(
    task: str,
    error: type[Exception],
    function: Callable[Concatenate["_core.OnProgress", _Arguments], _Result],
    /,
    *args: _Arguments.args,
    **kwargs: _Arguments.kwargs,
) -> _Result:
    """Calls a function of `_core` that may take long, and raises `error` if it fails."""
    bar = _Bar()
    handler = _handler.get() or bar.draw
    try:
        with raising(error):
            return function(lambda share: handler(task, share), *args, **kwargs)
    finally:
        bar.erase()
