"""The three ways to run a suite. Each returns what it saw, or raises `FailureError`."""

import random
import string
import subprocess
import time

from .trace import check_trace
from .workspace import HOOKLINE, Workspace

LEAST_SWITCHES = 200


def hooks_off(workspace: Workspace) -> str:
    workspace.run("off", workspace.project.suite)
    return "not recorded"


def all_on(workspace: Workspace) -> str:
    trace = workspace.folder / "on.hlt"
    workspace.run("on", workspace.project.suite, _record(str(trace)))
    return check_trace(trace, expect_switches=False)


def toggled(workspace: Workspace) -> str:
    """Repeats a short suite, so that enough switches fall inside it."""
    trace = workspace.folder / "toggled.hlt"
    enough = workspace.folder / "enough-switches"
    enough.unlink(missing_ok=True)
    script = (
        f"while :; do ({workspace.project.suite}) || exit; [ -e ../{enough.name} ] && exit; done"
    )
    chance = random.Random(workspace.project.name)
    switches = 0
    with workspace.running("toggled", script, _record(str(trace))) as recorder:
        attempts = 0
        while recorder.poll() is None:
            switches += _switch_at_random(recorder.pid, chance)
            attempts += 1
            # The second test ends a run in which `ctl` never works.
            if switches >= LEAST_SWITCHES or attempts >= 20 * LEAST_SWITCHES:
                enough.touch()
            time.sleep(chance.uniform(0, 0.2 if enough.exists() else 0.01))
    return f"{switches:,} switches, {check_trace(trace, expect_switches=True)}"


def _record(trace: str) -> list[str]:
    return [HOOKLINE, "record", "-o", trace, "--enable", "*", "--"]


def _switch_at_random(recorder: int, chance: random.Random) -> bool:
    """False if no function matched, as before the suite's first program has started."""
    verb = chance.choice(["enable", "disable"])
    letter = chance.choice(string.ascii_lowercase)
    selector = chance.choice(["*", f"*{letter}*", f"*[a-{letter}]"])
    command = [HOOKLINE, "ctl", str(recorder), verb, selector]
    return subprocess.run(command, capture_output=True).returncode == 0


MODES = {"off": hooks_off, "on": all_on, "toggled": toggled}
