"""What Hookline raises. A malformed argument raises `TypeError` or `ValueError`."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from hookline import _core


class HooklineError(Exception):
    """The base of all the others. The message says what failed, and what to do."""


class CaptureError(HooklineError):
    """A file is unreadable, damaged, or no capture."""


class CaptureNotFoundError(CaptureError, FileNotFoundError):
    """There is no such file."""


class QueryError(HooklineError):
    """SQLite refused a query, or the query failed."""


class AnalysisError(HooklineError):
    """The capture cannot answer the question, such as a percentile when it has no frames."""


class NoMatchError(HooklineError, LookupError):
    """A selector, thread or frame matches nothing."""


class ExportError(HooklineError):
    """An export could not be written."""


class ToolchainError(HooklineError):
    """The installed toolchain is incomplete, or does not support the compiler."""


class RecordingError(HooklineError):
    """A recording could not start, failed, or cannot do what was asked."""


class ProgramError(RecordingError):
    """The recorded program exited with a status other than 0."""


class CheckFailedError(HooklineError, AssertionError):
    """A check failed, or could not be judged."""


class MissingExtraError(HooklineError, ImportError):
    """The call needs an optional dependency, and the message says how to install it."""


class RecordingWarning(UserWarning):
    """The recorder has something to say, such as that a selector matched nothing."""


@contextmanager
def raising(kind: type[Exception]) -> Iterator[None]:
    """The libraries have one type of error, so the caller says what one means."""
    try:
        yield
    except _core.NoMatch as error:
        raise NoMatchError(str(error)) from None
    except _core.Error as error:
        raise kind(str(error)) from None


def require_extra(module: str, extra: str) -> None:
    try:
        import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {module}, from Hookline's extra '{extra}': pip install {module}"
        ) from error
