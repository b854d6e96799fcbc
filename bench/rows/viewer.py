"""The viewer in headless Chromium, on large captures."""

import json
from statistics import fmean, median

from bench.captures import BOX2D_STEPS, Capture, record_box2d, record_requests
from bench.process import run
from bench.programs import ROOT
from bench.subject import Subject
from bench.table import Row, megabytes

MAX_FIRST_PICTURE_MS = 1000
MIN_FPS = 59.5  # The display's 60, to the nearest whole number.
MAX_DETAIL_MS = 100
MAX_BYTES = 500e6


def _rows(subject: Subject, capture: Capture) -> list[Row]:
    output, site = subject.scratch / "figures.json", ROOT / "viewer-web"
    settings = [
        f"HOOKLINE={subject.toolchain.hookline}",
        f"HOOKLINE_CAPTURE={capture.database}",
        f"HOOKLINE_FIGURES={output}",
    ]
    run(["env", *settings, site / "node_modules/.bin/playwright", "test", "-c", site / "bench"])
    figures = json.loads(output.read_text())
    first_ms, details_ms = median(figures["first_pictures_ms"]), figures["details_ms"]
    fps, peak_bytes = 1000 / fmean(figures["frame_gaps_ms"]), figures["peak_bytes"]
    results = [
        ("first picture", f"{first_ms:.0f} ms", "≤ 1 s", first_ms <= MAX_FIRST_PICTURE_MS),
        ("pan and zoom", f"{fps:.1f} fps", "60 fps", fps >= MIN_FPS),
        (
            "detail after stopping",
            f"{median(details_ms):.0f} ms, at worst {max(details_ms):.0f} ms",
            "≤ 100 ms",
            max(details_ms) <= MAX_DETAIL_MS,
        ),
        ("the page's memory", megabytes(peak_bytes), "≤ 500 MB", peak_bytes <= MAX_BYTES),
    ]
    return [
        Row(f"{capture.label}: {name}", figure, {}, target, met)
        for name, figure, target, met in results
    ]


def measure(subject: Subject) -> list[Row]:
    if subject.workload.name == "box2d":
        return _rows(subject, record_box2d(subject, BOX2D_STEPS))
    if subject.workload.name == "leaf":
        return _rows(subject, record_requests(subject, threads=1000, extra_calls=96))
    return []
