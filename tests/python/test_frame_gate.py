from pathlib import Path

import pytest

from hookline.testing import FrameGate


def test_a_fast_program_passes(frame_gate: FrameGate, server: Path) -> None:
    captures = frame_gate([server, "fast"], frame="serve", p99="9s", runs=2)
    assert [len(capture.frames()) for capture in captures] == [200, 200]


def test_a_slow_one_fails_and_the_cause_is_named(frame_gate: FrameGate, server: Path) -> None:
    with pytest.raises(
        pytest.fail.Exception, match=r"^new-1.hlt: over: P99 is (?s:.*)load"
    ) as info:
        frame_gate([server, "slow"], frame="serve", p99="10ms")
    assert Path(str(info.value).split("hookline view ")[1]).is_file()


def test_two_builds_run_in_turn(frame_gate: FrameGate, server: Path) -> None:
    with pytest.raises(pytest.fail.Exception, match=r"and 4 more: regressed: P99 went (?s:.*)load"):
        frame_gate([server, "slow"], frame="serve", baseline_command=[server, "fast"])


def test_a_program_that_fails_never_passes(frame_gate: FrameGate, server: Path) -> None:
    with pytest.raises(pytest.fail.Exception, match="exited with status 3"):
        frame_gate([server, "fail"], frame="serve", max="9s")


def test_a_baseline_is_saved_on_request_and_then_compared(
    pytester: pytest.Pytester, server: Path
) -> None:
    def run(mode: str, *options: str) -> pytest.RunResult:
        pytester.makepyfile(f"""
            def test_p99(frame_gate):
                frame_gate([{str(server)!r}, {mode!r}], frame="serve", baseline="frames.json")
        """)
        return pytester.runpytest(*options, "-p", "no:cacheprovider")

    run("fast").stdout.fnmatch_lines(["*frames.json is missing; pytest --hookline-save-baselines*"])
    run("fast", "--hookline-save-baselines").assert_outcomes(skipped=1)
    result = run("slow")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["E*regressed: P99 went from*", "E*load*"])
