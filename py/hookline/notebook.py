"""The viewer inside a notebook's cell."""

from __future__ import annotations

import math
import operator
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, SupportsIndex

from hookline import _core, _summary
from hookline._progress import call
from hookline._requests import Scope
from hookline.errors import AnalysisError, ExportError
from hookline.toolchain import viewer_page

if TYPE_CHECKING:
    from hookline.capture import Capture

_MOST_NEIGHBOURS = 4096  # On each side of the frame.


@dataclass(frozen=True)
class View:
    """What `Capture.view` returns; a notebook shows it.

    Attributes:
        page: The viewer and its data, as one page of HTML.
        excerpt: What the page holds, or None if that is the whole capture.
        height: In pixels.
    """

    page: str = field(repr=False)
    excerpt: str | None
    height: int

    def _repr_html_(self) -> str:
        note = f"<p>An excerpt: {self.excerpt}.</p>" if self.excerpt else ""
        # The sandbox keeps the page from the notebook's cookies, and so from its kernel.
        return _summary.block(
            f'{note}<iframe title="Hookline" sandbox="allow-scripts allow-forms" allowfullscreen'
            f' style="width: 100%; height: {self.height}px; border: 1px solid #8884"'
            f' srcdoc="{escape(self.page)}"></iframe>'
        )


def embed(capture: Capture, frame: SupportsIndex | None, height: int, most_bytes: int) -> View:
    """The work of `Capture.view`."""
    address = ""
    if frame is not None:
        capture._span_of_frame(frame)
        address = f"frame={operator.index(frame)}"
    database_bytes = capture.sql(
        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    )
    if database_bytes.to_numpy()[0, 0] <= most_bytes:
        return View(_page(capture, Scope(), address), None, height)

    viewer_bytes = viewer_page().stat().st_size
    database = capture._database
    overshoot, last_bytes, frames_may_fit = 1.0, math.inf, True
    for scope, excerpt in _ever_smaller_parts(capture, frame):
        overshoot /= 2  # Each part is about half of the one before.
        if overshoot > 1 or (scope.frame_ids and not frames_may_fit):
            continue
        # Zones are only a part of an excerpt, and making one takes a while.
        if (
            call("measuring", AnalysisError, _core.least_excerpt_bytes, database, scope)
            > most_bytes / 2
        ):
            continue
        page = _page(capture, scope, address if scope.frame_ids else "")
        data_bytes = (len(page) - viewer_bytes) * 3 // 4  # The data is in Base64.
        if data_bytes <= most_bytes:
            return View(page, excerpt, height)
        # Once fewer frames hardly help, what the typical ones need is too much by itself.
        frames_may_fit = data_bytes < 0.9 * last_bytes
        overshoot, last_bytes = (data_bytes / most_bytes if frames_may_fit else 1), data_bytes
    raise ExportError(
        f"no excerpt of {capture.path} fits in {most_bytes:,} bytes; raise most_bytes"
    )


def _ever_smaller_parts(
    capture: Capture, frame: SupportsIndex | None
) -> Iterator[tuple[Scope, str]]:
    if frame is None:
        slowest = capture.sql("SELECT id FROM frame ORDER BY settling, dur DESC LIMIT 1")
        frame = next(iter(slowest["id"]), None)
    start, dur = capture._facts["ts"], capture._facts["dur"]
    if frame is not None:
        centre = operator.index(frame)
        least, most = capture.sql("SELECT min(id), max(id) FROM frame").to_numpy()[0].tolist()
        for neighbours in [*_halves(min(_MOST_NEIGHBOURS, (most - least) // 2)), 0]:
            first, last = max(centre - neighbours, least), min(centre + neighbours, most)
            frames = f"frames {first} to {last}" if first < last else f"frame {first}"
            yield Scope(frame_ids=[(first, last)]), f"{frames}, and typical ones to compare with"
        start, end = capture._span_of_frame(frame)
        dur = end - start + 1
    whole = "the capture" if frame is None else f"frame {frame}"
    for length in _halves(dur):
        scope = capture._scope(start=start, end=start + length)
        yield scope, f"the first {_core.format_duration(length)} of {whole}"


def _halves(number: int) -> list[int]:
    return [number >> shift for shift in range(number.bit_length())]


def _page(capture: Capture, scope: Scope, address: str) -> str:
    with tempfile.TemporaryDirectory(prefix="hookline-") as folder:
        path = Path(folder, "page.html")
        capture._export_html(path, scope, address)
        return path.read_bytes().decode()
