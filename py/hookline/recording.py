"""Records a program, and switches its functions while it runs."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import time
import warnings
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import IO, Any, Self, TypedDict, TypeVar, Unpack

import pandas as pd

from hookline import _core
from hookline._columns import data_frame
from hookline._progress import call
from hookline._recorder import Recorder
from hookline._requests import Duration, FrameRule, PathLike, to_ns
from hookline.capture import Capture, _stamp_of
from hookline.errors import (
    CaptureError,
    NoMatchError,
    ProgramError,
    RecordingError,
    RecordingWarning,
    raising,
)

Stream = int | IO[Any] | None
_LOADING_S = 2
_Answer = TypeVar("_Answer")


class RecordOptions(TypedDict, total=False):
    """The keywords of a recording, which are the options of `hookline record`.

    Attributes:
        output: The trace to write. The default is a temporary file, which lasts as long as the
            `Recording` or its `capture`.
        frame: Each call of this function is a frame.
        frame_between: A frame runs from one call of this function to the next.
        preset: A TOML file of selectors and groups.
        enable: Selectors of the functions to record completely. They win over `preset`.
        disable: Selectors of those to leave off. They win over `enable`.
        budget: The most that recording may slow a thread, such as `'5%'`.
        duration: Stops after this long: nanoseconds, or text such as `'10s'`.
        keep_last: Keeps only so many frames, or a time such as `'2s'`, in memory.
        save_over: Saves what is kept whenever a frame takes longer.
        heap: Records every `malloc` and `new`, for the heap views of `Capture.profile`.
        gpu: Records Vulkan work too. Frames in `gpu_frames` are captured in depth.
        options: Any further words for `hookline record`, such as `['--sample-rate', 'off']`.
    """

    output: PathLike | None
    frame: str | None
    frame_between: str | None
    preset: PathLike | None
    enable: str | Sequence[str]
    disable: str | Sequence[str]
    budget: str | None
    duration: Duration | None
    keep_last: int | str | None
    save_over: Duration | None
    heap: bool
    gpu: bool
    gpu_frames: Sequence[int]
    options: Sequence[str]


def record(
    command: Sequence[PathLike],
    *,
    check: bool = True,
    cwd: PathLike | None = None,
    env: Mapping[str, str] | None = None,
    stdin: Stream = None,
    stdout: Stream = None,
    stderr: Stream = None,
    **options: Unpack[RecordOptions],
) -> Recording:
    """Starts an instrumented program, and records it. A `with` block ends when the program has.

    Args:
        command: The program and its arguments. No shell reads them.
        check: Raises `ProgramError` at the end unless the program's exit status is 0.
        cwd: The program's folder. Paths in `options` still start from Python's.
        env: As for `subprocess.Popen`, and so are `stdin`, `stdout` and `stderr`.
        **options: Such as `frame='tick'`; see `RecordOptions`.
    """
    if isinstance(command, str | bytes | os.PathLike) or not command:
        raise TypeError("command must be a list: the program, and then its arguments")
    popen = {"cwd": cwd, "env": env, "stdin": stdin, "stdout": stdout, "stderr": stderr}
    return Recording(["--", *map(os.fsdecode, command)], options, popen, check=check)


def attach(pid: int, **options: Unpack[RecordOptions]) -> Recording:
    """Records a running program from now on. The end of a `with` block leaves it running."""
    # In a session of its own, so that Ctrl-C on some other call does not end it.
    popen = {"stdin": subprocess.DEVNULL, "start_new_session": True}
    recording = Recording(["--pid", str(pid)], options, popen, check=False)
    try:
        if not recording._recorder.await_program():
            recording.wait()
    except BaseException:
        recording._recorder.stop()
        raise
    return recording


class _Folder:
    """A temporary one, which lasts as long as anything refers to this."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="hookline-"))
        weakref.finalize(self, self._remove, self.path, os.getpid())

    @staticmethod
    def _remove(path: Path, owner: int) -> None:
        if os.getpid() == owner:  # And not a forked child.
            shutil.rmtree(path, ignore_errors=True)


class Recording:
    """A recording that runs or has ended, from `record` or `attach`.

    Attributes:
        path: The trace.
        exit_status: Once it has ended: a launched program's, or 128 + the signal that killed it.
        stdin: As for `subprocess.Popen`, and so are `stdout` and `stderr`.
    """

    def __init__(
        self, target: list[str], options: RecordOptions, popen: dict[str, Any], *, check: bool
    ) -> None:
        rest = options.copy()
        output = rest.pop("output", None)
        words = _words(**rest)  # type: ignore[misc]
        self._folder = _Folder() if output is None else None
        self.path = self._folder.path / "run.hlt" if self._folder else Path(output or "").absolute()
        self.exit_status: int | None = None
        self._stamp: object = None
        self._failure: RecordingError | None = None
        self._program = target[1] if target[0] == "--" else None
        self._check = check
        self._start_s = time.monotonic()
        self._recorder = Recorder(["-o", os.fspath(self.path), *words, *target], **popen)
        process = self._recorder.process
        self.stdin, self.stdout, self.stderr = process.stdin, process.stdout, process.stderr

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        with self._recorder.process:  # Closes the pipes.
            if error is not None:
                self._recorder.stop()
                with suppress(RecordingError):  # The block's own error matters more.
                    self._finish()
            elif self._program is None:
                self.stop()
            else:
                self._recorder.wait(discards_output=True)
                self.wait()

    @cached_property
    def capture(self) -> Capture:
        """What was recorded. Raises `RecordingError` while the recording runs."""
        if self._recorder.process.poll() is None:
            raise RecordingError("it is still recording; leave the with block, or wait() or stop()")
        self._finish()
        if _stamp_of(self.path) != self._stamp:
            raise CaptureError(f"{self.path} has changed since this recording; give each its own")
        return Capture(self.path, FrameRule(), self._folder)

    def enable(self, selector: str) -> int:
        """Records these functions completely from now on, and returns how many they are."""
        return self._switch(True, selector)

    def disable(self, selector: str) -> int:
        """Stops recording these functions, and returns how many they are."""
        return self._switch(False, selector)

    def functions(self, selector: str = "*") -> pd.DataFrame:
        """Each function's `name`, and its `state`: `on`, `off`, `auto` or `muted`."""
        with raising(ValueError):
            _core.check_selector(selector)
        return data_frame(
            self._ask(
                lambda pid: call("listing", NoMatchError, _core.list_functions, pid, selector)
            )
        )

    def snapshot(self) -> Capture:
        """What a recording with `keep_last` holds at this moment."""
        path = call("saving", RecordingError, _core.save_snapshot, self._running_pid())
        return Capture(Path(os.fsdecode(path)), FrameRule(), self._folder)

    def capture_gpu_frame(self) -> None:
        """Has one of the next four frames captured in depth, in a recording with `gpu=True`."""
        call("asking", RecordingError, _core.request_gpu_frame, self._running_pid())

    def wait(self, timeout_s: float | None = None) -> Self:
        """Waits for the end, after closing `stdin` unless there is a timeout. Ctrl-C stops it.

        Raises:
            TimeoutError: It still runs.
            RecordingError: The recorder failed.
            ProgramError: The program failed. `capture` still has what was recorded.
        """
        self._recorder.wait(timeout_s)
        self._finish()
        if self._check and self.exit_status != 0 and not self._recorder.was_stopped:
            raise ProgramError(f"{self._program} exited with status {self.exit_status}")
        return self

    def stop(self) -> Self:
        """Ends the recording. A launched program gets SIGTERM, and SIGKILL five seconds later."""
        self._recorder.stop()
        return self.wait()

    def _finish(self) -> None:
        if self.exit_status is None and self._failure is None:
            try:
                self.exit_status, notices = self._recorder.outcome()
            except RecordingError as failure:
                self._failure, notices = failure, []
            self._stamp = _stamp_of(self.path)
            for notice in notices:
                warnings.warn(_core.printable(notice), RecordingWarning, stacklevel=3)
        if self._failure is not None:
            raise self._failure

    def _running_pid(self) -> int:
        if not self._recorder.await_program():
            self._finish()
            raise RecordingError("the recording has ended")
        return self._recorder.process.pid

    def _ask(self, ask: Callable[[int], _Answer]) -> _Answer:
        """A program's modules start one by one, so at first a miss may only have come too soon."""
        while True:
            try:
                return ask(self._running_pid())
            except NoMatchError:
                if self._program is None or time.monotonic() > self._start_s + _LOADING_S:
                    raise
                time.sleep(0.05)

    def _switch(self, enable: bool, selector: str) -> int:
        def switch(pid: int) -> int:
            request = (pid, enable, selector)
            count, miss = call("switching", RecordingError, _core.switch_functions, *request)
            if count == 0:
                raise NoMatchError(f"{miss}. The rule stays, for libraries loaded later.")
            return count

        return self._ask(switch)


def _words(
    *,
    frame: str | None = None,
    frame_between: str | None = None,
    preset: PathLike | None = None,
    enable: str | Sequence[str] = (),
    disable: str | Sequence[str] = (),
    budget: str | None = None,
    duration: Duration | None = None,
    keep_last: int | str | None = None,
    save_over: Duration | None = None,
    heap: bool = False,
    gpu: bool = False,
    gpu_frames: Sequence[int] = (),
    options: Sequence[str] = (),
) -> list[str]:
    if isinstance(options, str):
        raise TypeError("options must be a list of words")
    pairs = [
        ("--frame", frame),
        ("--frame-between", frame_between),
        ("--preset", None if preset is None else Path(preset).absolute()),
        *[("--enable", each) for each in ([enable] if isinstance(enable, str) else enable)],
        *[("--disable", each) for each in ([disable] if isinstance(disable, str) else disable)],
        *[("--gpu-frame", each) for each in gpu_frames],
        ("--budget", budget),
        ("--duration", None if duration is None else f"{to_ns(duration, 'duration')}ns"),
        ("--keep-last", keep_last),
        ("--save-over", None if save_over is None else f"{to_ns(save_over, 'save_over')}ns"),
    ]
    words = [str(word) for pair in pairs if pair[1] is not None for word in pair]
    return [*words, *(["--heap"] if heap else []), *(["--gpu"] if gpu else []), *options]
