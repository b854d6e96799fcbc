"""Hookline's pytest plugin. It stands apart, so that other tests do not wait for pandas to load."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from hookline.testing import FrameGate


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("hookline").addoption(
        "--hookline-save-baselines",
        action="store_true",
        help="write the baseline file that each use of frame_gate names, and skip its test",
    )


@pytest.fixture
def frame_gate(tmp_path: Path, pytestconfig: pytest.Config) -> FrameGate:
    """Call it with a command and rules: `frame_gate(["./game"], frame="tick", p99="16.6ms")`."""
    from hookline.testing import FrameGate

    return FrameGate(tmp_path, saves_baselines=pytestconfig.getoption("hookline_save_baselines"))
