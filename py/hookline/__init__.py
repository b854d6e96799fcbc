"""Reads Hookline's captures into pandas. Times are nanoseconds."""

from hookline._core import HooklineError
from hookline.capture import Capture, open

__all__ = ["Capture", "HooklineError", "open"]
