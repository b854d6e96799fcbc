"""Records C and C++ programs, and reads the captures into pandas. Times are nanoseconds."""

from hookline import _core, plot
from hookline._progress import progress
from hookline._tables import ZoneConditions
from hookline.capture import Capture, Part, open, views
from hookline.compare import CheckResult, Measure, Rules, check, diff, save_baseline
from hookline.errors import (
    AnalysisError,
    CaptureError,
    CaptureNotFoundError,
    CheckFailedError,
    ExportError,
    HooklineError,
    MissingExtraError,
    NoMatchError,
    ProgramError,
    QueryError,
    RecordingError,
    RecordingWarning,
    ToolchainError,
)
from hookline.notebook import View
from hookline.parquet import to_parquet
from hookline.recording import Recording, RecordOptions, attach, record
from hookline.toolchain import executable, flags, prefix

__version__ = _core.version
__all__ = [
    "AnalysisError",
    "Capture",
    "CaptureError",
    "CaptureNotFoundError",
    "CheckFailedError",
    "CheckResult",
    "ExportError",
    "HooklineError",
    "Measure",
    "MissingExtraError",
    "NoMatchError",
    "Part",
    "ProgramError",
    "QueryError",
    "RecordOptions",
    "Recording",
    "RecordingError",
    "RecordingWarning",
    "Rules",
    "ToolchainError",
    "View",
    "ZoneConditions",
    "attach",
    "check",
    "diff",
    "executable",
    "flags",
    "open",
    "plot",
    "prefix",
    "progress",
    "record",
    "save_baseline",
    "to_parquet",
    "views",
]
