"""`hookline record` as a child process, since a recorder takes over its process's signals."""

import atexit
import json
import os
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hookline.errors import RecordingError
from hookline.toolchain import executable

_GRACE_S = 5
_START_TIMEOUT_S = 30


class Recorder:
    def __init__(self, arguments: Sequence[str], **popen: Any) -> None:
        # A file and no pipe, so that the recorder never waits for a reader.
        self._status = tempfile.TemporaryFile()  # noqa: SIM115 - `outcome` closes it.
        descriptor = self._status.fileno()
        self.process = subprocess.Popen(
            [executable(), "record", "--status-fd", str(descriptor), *arguments],
            pass_fds=[descriptor],
            **popen,
        )
        self.was_stopped = False
        self._owner = os.getpid()
        atexit.register(self.stop)

    def wait(self, timeout_s: float | None = None, *, discards_output: bool = False) -> None:
        """Without a timeout, it closes `stdin`. Ctrl-C stops the recording."""
        process = self.process
        try:
            if timeout_s is None and process.stdin is not None:
                with suppress(BrokenPipeError):  # The exit status says more.
                    process.stdin.close()
                process.stdin = None
            if discards_output:
                self._drain()
            process.wait(timeout_s)
        except subprocess.TimeoutExpired:
            raise TimeoutError(f"it is still recording after {timeout_s} s") from None
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """Has it finish the trace. It passes the signal on to a program that it launched."""
        if os.getpid() != self._owner:  # A forked child of Python, at its exit.
            return
        self.was_stopped = self.was_stopped or self.process.poll() is None
        self.process.terminate()
        while True:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(_GRACE_S)
                return
            for child in self._children():
                with suppress(ProcessLookupError):
                    os.kill(child, signal.SIGKILL)

    def outcome(self) -> tuple[int, list[str]]:
        """After its end, and once: the program's exit status, and the recorder's warnings."""
        atexit.unregister(self.stop)
        with self._status:
            lines = self._lines()
        messages: list[str] = []
        for line in lines:
            if "exit_status" in line:
                return line["exit_status"], messages
            if "message" in line:
                messages.append(line["message"])
        ending = f"the recorder ended with status {self.process.returncode}"
        raise RecordingError("\n".join(messages) or ending)

    def await_program(self) -> bool:
        """Until some instrumented code is being recorded. False if the recorder ends first."""
        deadline_s = time.monotonic() + _START_TIMEOUT_S
        while self.process.poll() is None:
            if any("begun" in line for line in self._lines()):
                return True
            if time.monotonic() > deadline_s:
                raise RecordingError(f"no instrumented code has run in {_START_TIMEOUT_S} s")
            time.sleep(0.002)
        return False

    def _drain(self) -> None:
        """Else the program might wait for a reader for ever."""
        with selectors.DefaultSelector() as pipes:
            for pipe in (self.process.stdout, self.process.stderr):
                if pipe is not None and not pipe.closed:
                    pipes.register(pipe, selectors.EVENT_READ)
            while pipes.get_map():
                for key, _ in pipes.select():
                    if not os.read(key.fd, 1 << 16):
                        pipes.unregister(key.fileobj)

    def _lines(self) -> list[dict[str, Any]]:
        # The recorder shares the file's offset, which `pread` leaves alone.
        descriptor = self._status.fileno()
        text = os.pread(descriptor, os.fstat(descriptor).st_size, 0)
        return [json.loads(line) for line in text.split(b"\n")[:-1]]

    def _children(self) -> list[int]:
        children = []
        for status in Path("/proc").glob("[0-9]*/status"):
            with suppress(OSError):
                if b"\nPPid:\t%d\n" % self.process.pid in status.read_bytes():
                    children.append(int(status.parent.name))
        return children
