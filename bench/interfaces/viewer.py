"""The viewer, in headless Chromium."""

import json
from statistics import fmean, median

from bench.builds import Toolchain
from bench.interfaces.grid import Cell, at_most
from bench.interfaces.shapes import Capture
from bench.process import run
from bench.programs import ROOT

LEAST_FPS = 60


def measure(toolchain: Toolchain, capture: Capture) -> list[Cell]:
    output, site = capture.database.with_suffix(".json"), ROOT / "viewer-web"
    settings = [
        f"HOOKLINE={toolchain.hookline}",
        f"HOOKLINE_CAPTURE={capture.database}",
        f"HOOKLINE_FIGURES={output}",
    ]
    run(["env", *settings, site / "node_modules/.bin/playwright", "test", "-c", site / "bench"])
    figures = json.loads(output.read_text())
    fps = round(1000 / fmean(figures["frame_gaps_ms"]))
    return [
        at_most("First picture", median(figures["first_pictures_ms"]), 1000),
        Cell("Pan and zoom, fps", str(fps), str(LEAST_FPS), fps >= LEAST_FPS),
        at_most("Detail after stopping, at worst", max(figures["details_ms"]), 100),
        at_most("The page's memory, MB", figures["peak_bytes"] / 1e6, 500),
        *(at_most(f"Tab: {name}", ms, None) for name, ms in figures["tabs_ms"].items()),
    ]
