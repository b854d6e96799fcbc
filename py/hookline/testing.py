"""The pytest fixture `frame_gate`."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack, cast

import pytest

from hookline._requests import PathLike, to_count
from hookline.capture import Capture
from hookline.compare import Measure, Rules, check, save_baseline
from hookline.errors import HooklineError
from hookline.recording import record

_RUNS_FOR_NOISE = 5


def _refuse_unknown(rules: Rules) -> None:
    """Before any time goes to recording."""
    known = Rules.__annotations__
    if unknown := rules.keys() - known.keys():
        raise TypeError(f"there is no rule {min(unknown)!r}; use {', '.join(known)}")


class FrameGate:
    """Records a program, and fails the test if its frames are too slow, saying why."""

    def __init__(self, folder: Path, *, saves_baselines: bool) -> None:
        self._folder = folder
        self._saves_baselines = saves_baselines
        self._traces = 0

    def __call__(
        self,
        command: Sequence[PathLike],
        *,
        frame: str | None = None,
        baseline: PathLike | None = None,
        baseline_command: Sequence[PathLike] | None = None,
        runs: int | None = None,
        options: Sequence[str] = (),
        cwd: PathLike | None = None,
        env: Mapping[str, str] | None = None,
        **rules: Unpack[Rules],
    ) -> list[Capture]:
        """Returns the program's captures if they pass. A check that cannot be judged fails.

        Args:
            command: The instrumented program, and its arguments.
            frame: Each call of this function is a frame.
            baseline: A file that `pytest --hookline-save-baselines` writes.
            baseline_command: Or another build. It runs in turn with `command`, so that both meet
                the same noise.
            runs: Of each program. The default is five with a baseline, and else one.
            options: Further words for `hookline record`.
            cwd: The program's folder.
            env: Its environment.
            **rules: Such as `p99='16.6ms'` or `max_regression='5%'`; see `Rules`.
        """
        __tracebackhide__ = True
        _refuse_unknown(rules)
        if baseline is not None and baseline_command is not None:
            raise ValueError("give only one of baseline and baseline_command")
        if baseline is not None and not self._saves_baselines and not Path(baseline).exists():
            pytest.fail(f"{baseline} is missing; pytest --hookline-save-baselines writes it")
        if runs is None:
            runs = 1 if baseline is None and baseline_command is None else _RUNS_FOR_NOISE

        def capture(side: str, words: Sequence[PathLike]) -> Capture:
            self._traces += 1
            output = self._folder / f"{side}-{self._traces}.hlt"
            with record(
                words, output=output, frame=frame, options=options, cwd=cwd, env=env
            ) as run:
                run.wait()
            return run.capture

        old, new = [], []
        try:
            for _ in range(to_count(runs, "runs")):
                if baseline_command is not None:
                    old.append(capture("old", baseline_command))
                new.append(capture("new", command))
            if baseline is not None and self._saves_baselines:
                measure = {
                    key: value for key, value in rules.items() if key in Measure.__annotations__
                }
                save_baseline(new, baseline, **cast(Measure, measure))
                pytest.skip(f"wrote {baseline}")
            result = check(new, baseline=baseline or old, **rules)
            if result:
                return new
            # Without the folder, the line that pytest's summary quotes has room for the figures.
            findings = result.text.replace(f"{self._folder}/", "")
            failure = f"{findings}\nTo look: hookline view {shlex.quote(str(new[-1].path))}"
        except HooklineError as error:
            failure = str(error)
        pytest.fail(failure)
