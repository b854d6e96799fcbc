import base64
import re
import shutil
import sqlite3
from contextlib import closing
from html.parser import HTMLParser
from pathlib import Path

import nbformat
import pytest
from conftest import CLANG
from nbclient import NotebookClient

import hookline
from hookline import Capture

INTERRUPTED_CELL = """
import signal, threading
threading.Timer(1.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    capture.sql("SELECT count(*) FROM zone a, zone b, zone c WHERE a.dur + b.dur < -c.dur")
except KeyboardInterrupt:
    print("interrupted")
"""


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.tags.add(tag)

    def handle_data(self, data: str) -> None:
        self.text += data


def embedded(view: hookline.View, path: Path) -> Capture:
    path.write_bytes(base64.b64decode("".join(re.findall('hookline-data">(.*?)<', view.page))))
    return hookline.open(path)


def test_the_summary_shows_the_figures_and_names_stay_text(busy: Capture) -> None:
    page = Page(busy._repr_html_())
    assert page.tags <= {"div", "p", "b", "br", "code", "table", "tr", "th", "td"}
    for part in ("<b>busy&.hlt", "<img src=x onerror=alert(1)>", "zones: 300,001", "P99.9"):
        assert part in page.text
    assert Page(hookline.check(busy, p50="9s")._repr_html_()).tags == {"pre"}
    assert Page(busy.view()._repr_html_()).tags == {"div", "iframe"}


def test_the_summary_says_why_there_are_no_frames(server: Path) -> None:
    capture = hookline.record([server, "fast"]).wait().capture
    assert "No frames: " in capture._repr_html_()
    with pytest.raises(hookline.AnalysisError, match="has no frames"):
        capture.percentile(99)


def test_a_view_holds_a_small_capture_whole(slow: Capture, tmp_path: Path) -> None:
    view = slow.view(20)
    assert view.excerpt is None
    assert embedded(view, tmp_path / "page.db").zones().equals(slow.zones())
    with pytest.raises(hookline.NoMatchError, match="no frame with id 201"):
        slow.view(201)


def test_an_excerpt_is_not_of_a_settling_frame(slow: Capture, tmp_path: Path) -> None:
    slowest, second = slow.sql("SELECT id FROM frame ORDER BY dur DESC LIMIT 2")["id"].tolist()
    path = shutil.copy(f"{slow.path}.db", tmp_path / "settling.db")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE frame SET settling = 1 WHERE id = ?", [slowest])
        database.execute("UPDATE frame SET dur = dur + 1 WHERE id IN (?, ?)", [slowest, second])
    parts = hookline.notebook._ever_smaller_parts(hookline.open(path), None)
    assert list(parts)[-1][1].endswith(f" of frame {second}")


def test_a_view_of_a_large_one_fits_around_its_frame(busy: Capture, tmp_path: Path) -> None:
    most_bytes = Path(f"{busy.path}.db").stat().st_size - 1
    view = busy.view(70, most_bytes=most_bytes)
    excerpt = embedded(view, tmp_path / "page.db")
    assert view.excerpt is not None
    assert excerpt.path.stat().st_size <= most_bytes
    assert excerpt.zones(frame=70)["dur"].equals(busy.zones(frame=70)["dur"])
    with pytest.raises(hookline.ExportError, match="raise most_bytes"):
        busy.view(70, most_bytes=1)


@pytest.mark.usefixtures("folder")
def test_the_example_finds_the_spike(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    examples = shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path / "examples")
    monkeypatch.setenv("CXX", CLANG.replace("clang", "clang++"))
    monkeypatch.delenv("MPLBACKEND")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(examples / "notebook.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(INTERRUPTED_CELL))
    NotebookClient(notebook, timeout=300).execute(cwd=examples)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("The spike is in rebuild_routes" in output.get("text", "") for output in outputs)
    shown = [output.get("data", {}) for output in outputs]
    assert sum("image/png" in each for each in shown) == 3
    assert sum("<iframe" in each.get("text/html", "") for each in shown) == 1

    bar, printed = notebook.cells[-1].outputs
    assert (bar["data"], printed["text"]) == ({"text/plain": ""}, "interrupted\n")


def test_a_page_holds_source_text_only_when_asked(slow: Capture, tmp_path: Path) -> None:
    slow.export(tmp_path / "bare.html", "html")
    slow.export(tmp_path / "full.html", "html", source=True)
    assert 'server.c":"' not in (tmp_path / "bare.html").read_text()
    assert 'server.c":"' in (tmp_path / "full.html").read_text()
    with pytest.raises(ValueError, match="only for html"):
        slow.export(tmp_path / "run.csv", "csv", source=True)
