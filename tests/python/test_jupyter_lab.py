"""A real browser, JupyterLab and kernel."""

import io
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import nbformat
import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect, sync_playwright

from hookline import Capture

TIMEOUT_S = 180
CELL = """
import hookline
hookline.open({path!r}).view(frame=40, height=500)
"""


@pytest.fixture
def lab(tmp_path: Path) -> Iterator[tuple[str, str]]:
    """Serves `tmp_path`, and gives the address and token. It asks nothing of the internet."""
    token = secrets.token_hex()
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = dict.fromkeys(folders, str(tmp_path / "jupyter")) | {"JUPYTER_TOKEN": token}
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | environment) as server:
        try:
            facts = tmp_path / f"jupyter/jpserver-{server.pid}.json"
            deadline_s = time.monotonic() + TIMEOUT_S
            while not (facts.exists() and facts.read_text().endswith("}")):
                assert server.poll() is None
                assert time.monotonic() < deadline_s
                time.sleep(0.05)
            yield json.loads(facts.read_text())["url"], token
        finally:
            server.terminate()


def test_the_timeline_is_drawn_at_the_frame(
    slow: Capture, lab: tuple[str, str], tmp_path: Path
) -> None:
    url, token = lab
    cell = nbformat.v4.new_code_cell(CELL.format(path=str(slow.path)))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), tmp_path / "a.ipynb")
    expect.set_options(timeout=1000 * TIMEOUT_S)
    chromium = os.environ.get("HOOKLINE_TEST_BROWSER") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        requests: list[str] = []
        faults: list[str] = []
        page.context.on("request", lambda request: requests.append(request.url))
        page.goto(f"{url}lab/tree/a.ipynb?token={token}")
        expect(page.get_by_text("(ipykernel) | Idle")).to_be_visible()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.locator(".jp-CodeCell .cm-content").click()
        page.keyboard.press("Control+Enter")

        viewer = page.frame_locator("iframe[title=Hookline]")
        expect(viewer.get_by_label("Details")).to_contain_text("Frame 40")
        expect(viewer.get_by_role("tabpanel")).to_contain_text("load")
        expect(viewer.locator("[aria-busy=true]")).to_have_count(0)
        picture = imread(io.BytesIO(viewer.get_by_label("Timeline").screenshot()))
        browser.close()

    # The bars of `serve` and `load` span most of the view. All else is nearly grey, or thin.
    is_coloured = np.ptp(picture[..., :3], axis=2) > 0.15
    assert np.sum(is_coloured.mean(axis=1) > 0.5) >= 20
    assert faults == []
    # So it works wherever the browser reaches Jupyter itself.
    assert [each for each in requests if not each.startswith((url, "blob:", "data:"))] == []
