import gc
import signal
import subprocess
import sys
import time
from pathlib import Path
from subprocess import PIPE
from typing import Any

import pytest

import hookline
from hookline import Capture, RecordingError

ONLY_ZONES = ["--sample-rate", "off", "--scheduler", "off", "--usage", "off"]


def request(program: hookline.Recording | subprocess.Popen[bytes], count: int = 1) -> None:
    assert program.stdin is not None
    assert program.stdout is not None
    for _ in range(count):
        program.stdin.write(b"request\n")
        program.stdin.flush()
        assert program.stdout.readline() == b"request\n"


def calls(capture: Capture) -> dict[Any, Any]:
    return capture.functions().set_index("name")["calls"].to_dict()


def test_functions_are_switched_while_the_program_runs(server: Path) -> None:
    with hookline.record([server], frame="serve", enable="load", stdin=PIPE, stdout=PIPE) as run:
        assert run.enable("parse") == 1
        request(run, 2)
        assert run.disable("re:^(parse|load)$") == 2
        request(run, 3)
        run.enable("load")
        request(run, 4)
        states = run.functions("re:^(parse|load)$").set_index("name")["state"].to_dict()
        assert states == {"parse": "off", "load": "on"}
        with pytest.raises(RecordingError, match="still recording"):
            _ = run.capture
    assert (run.exit_status, calls(run.capture)) == (0, {"serve": 9, "parse": 2, "load": 6})
    with pytest.raises(RecordingError, match="has ended"):
        run.enable("parse")


@pytest.mark.filterwarnings("ignore:.*parsee")
def test_attaching_records_only_the_block_and_leaves_the_program(server: Path) -> None:
    with subprocess.Popen([server], stdin=PIPE, stdout=PIPE) as program:
        request(program)
        with hookline.attach(program.pid, frame="serve", enable="parse") as run:
            request(program, 2)
            run.disable("parse")
            request(program, 3)
            with pytest.raises(hookline.NoMatchError, match="did you mean 'parse'"):
                run.enable("parsee")
        request(program)
    assert (program.returncode, calls(run.capture)) == (0, {"serve": 5, "parse": 2})


def test_attaching_to_a_plain_program_with_nothing_else_to_record_says_so() -> None:
    with (
        subprocess.Popen(["cat"], stdin=PIPE) as program,
        pytest.raises(RecordingError, match="has no instrumented code"),
    ):
        hookline.attach(program.pid, options=ONLY_ZONES)


@pytest.mark.filterwarnings("ignore:there are no zones")
def test_a_plain_program_has_samples_and_no_zones() -> None:
    with subprocess.Popen(["cat"], stdin=PIPE) as program:
        try:
            hookline.attach(program.pid).stop()
        except RecordingError as error:
            if "perf events are refused" not in str(error):
                raise
            pytest.skip("this machine allows no sampling")
    with pytest.warns(hookline.RecordingWarning, match="there are no zones"):
        capture = hookline.record(["sh", "-c", "seq 9999999 > /dev/null"]).wait().capture
    assert (len(capture.zones()), len(capture.frames())) == (0, 0)
    assert capture.functions()["percent"].sum() == pytest.approx(100, abs=1)
    assert "Top functions by samples" in capture._repr_html_()


def test_a_flight_recorder_gives_snapshots(server: Path) -> None:
    with hookline.record([server], frame="serve", keep_last=100, stdin=PIPE, stdout=PIPE) as run:
        request(run, 3)
        assert len(run.snapshot().frames()) == 3


def test_a_failing_program_is_an_error_and_keeps_its_capture(server: Path) -> None:
    run = hookline.record([server, "fail"], frame="serve")
    with pytest.raises(hookline.ProgramError, match="exited with status 3"):
        run.wait()
    assert len(run.capture.frames()) == 1
    assert hookline.record([server, "fail"], check=False).wait().exit_status == 3


def test_an_exception_in_the_block_stops_the_program(server: Path) -> None:
    with (  # noqa: PT012
        pytest.raises(KeyboardInterrupt),
        hookline.record([server], frame="serve", stdin=PIPE, stdout=PIPE) as run,
    ):
        request(run)
        with pytest.raises(TimeoutError):
            run.wait(0)
        raise KeyboardInterrupt
    assert len(run.capture.frames()) == 1


def test_stop_ends_even_a_stubborn_program(server: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("hookline._recorder._GRACE_S", 0.3)
    with hookline.record([server, "stubborn"], frame="serve", stdin=PIPE, stdout=PIPE) as run:
        request(run)
        run.stop()
    assert (run.exit_status, len(run.capture.frames())) == (128 + signal.SIGKILL, 1)


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        (["./no-such-program"], {}, "no-such-program"),
        (["true"], {"options": ONLY_ZONES}, "nothing was recorded"),
        (["true"], {"budget": "lots"}, "--budget"),
        (["true"], {"options": ["--no-such-option"]}, "--no-such-option"),
    ],
)
def test_the_recorders_errors_are_raised(command: list[str], options: Any, message: str) -> None:
    with pytest.raises(RecordingError, match=message):
        hookline.record(command, **options).wait()


def test_the_recorders_notices_are_warnings(server: Path) -> None:
    with pytest.warns(hookline.RecordingWarning, match="did you mean 'parse'"):
        hookline.record([server, "fast"], enable=["serve", "parsee"]).wait()


def test_the_program_has_its_own_streams_folder_and_environment(
    server: Path, tmp_path: Path
) -> None:
    script = '"$0" fast; echo "$PWD $WORD" >&2; ls /proc/$$/fd >&2'
    with (tmp_path / "errors").open("w") as errors:
        env = {"WORD": "$(word)", "PATH": "/usr/bin:/bin"}
        hookline.record(
            ["bash", "-c", script + "; :", server], cwd=tmp_path, env=env, stderr=errors
        ).wait()
    assert (tmp_path / "errors").read_text() == f"{tmp_path} $(word)\n0\n1\n2\n"


def test_unread_output_does_not_hold_up_the_end_of_the_block(server: Path) -> None:
    with hookline.record(["sh", "-c", 'seq 99999 | "$0"', server], disable="*", stdout=PIPE) as run:
        pass
    assert run.exit_status == 0


def test_a_temporary_trace_lasts_as_long_as_its_capture(server: Path) -> None:
    capture = hookline.record([server, "fast"], frame="serve", duration="1min").wait().capture
    gc.collect()
    assert hookline.check(capture, p50="9s")
    path = capture.path
    del capture
    gc.collect()
    assert not path.parent.exists()


def test_a_capture_is_never_another_recordings(server: Path, tmp_path: Path) -> None:
    output = tmp_path / "same.hlt"
    first, _ = (hookline.record([server], output=output, stdin=PIPE).wait() for _ in range(2))
    with pytest.raises(hookline.CaptureError, match="has changed"):
        _ = first.capture


def test_the_end_of_a_block_drains_whichever_pipe_is_open(server: Path) -> None:
    script = f"{server} < /dev/null; head -c 1000000 /dev/zero >&2"
    with hookline.record(["sh", "-c", script], stdout=PIPE, stderr=PIPE) as run:
        assert run.stdout is not None
        run.stdout.close()
    assert run.exit_status == 0


def test_the_recorder_ends_with_a_killed_python(server: Path, tmp_path: Path) -> None:
    trace = tmp_path / "left.hlt"
    with subprocess.Popen([server], stdin=PIPE, stdout=PIPE) as program:
        request(program)
        script = f"""import hookline, os
run = hookline.attach({program.pid}, output={str(trace)!r})
os._exit(0)"""
        subprocess.run([sys.executable, "-c", script], check=True)
        deadline_s = time.monotonic() + 30
        while len(hookline.open(trace).sql("SELECT * FROM loss WHERE reason = 'cut'")):
            assert time.monotonic() < deadline_s
            time.sleep(0.05)


def test_python_exits_while_a_daemon_thread_is_in_a_call(capture: Capture) -> None:
    script = f"""import hookline, threading, time
sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
threading.Thread(target=hookline.open({str(capture.path)!r}).sql, args=[sql], daemon=True).start()
time.sleep(0.3)
class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)
slow = Slow()"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
