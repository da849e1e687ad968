import json
import os
import re
import shutil
import subprocess
from html import unescape

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

pytest.importorskip("torch")

from gibbsvec.analysis import compare

MARKUP = "<b id=leaked>bold</b> & <img src=x>"
LABEL = r"<u id=leaked>$\frac$</u>"
FAMILY = r"_$\frac$ <i id=leaked>mine</i>"
# The page allows no script, so a parent page measures it from outside.
INSPECTOR = """<iframe src="out/report.html" width="{width}" height="900" onload="
  const page = this.contentDocument, root = page.documentElement;
  document.body.textContent = JSON.stringify({{
    images: [...page.images].map(image => image.naturalWidth),
    leaked: page.querySelectorAll('#leaked').length,
    overflow: root.scrollWidth - root.clientWidth,
    text: page.body.innerText,
  }})"></iframe>"""


class Layers:
    name = FAMILY

    def featurize(self, inputs):
        return np.random.default_rng(0).normal(size=(2, len(inputs), 4))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    random = np.random.default_rng(0)
    table = {
        "utterance": [f"king 绿色 {MARKUP} {text}" for text in random.integers(100, size=300)],
        "meaning": random.choice([LABEL, "green"], 300),
    }
    (folder / "questions.txt").write_text(": royal\nman king woman queen\n")
    vectors = (
        ["man", "king", "woman", "queen"],
        np.array([[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1.0]]),
    )
    options = {"probes": "ridge", "benchmark": str(folder / "questions.txt")}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIBBSVEC_CACHE", str(folder / "cache"))
        compare(pa.table(table), [Layers(), vectors], folder / "out", **options)
    return folder


def test_the_page_needs_no_other_file_and_each_figure_is_saved(folder):
    page = (folder / "out" / "report.html").read_text(encoding="utf-8")
    assert re.findall(r'(?:src|href)="(.{5})', page) == ["data:"] * 5
    assert "<script" not in page and MARKUP not in page and MARKUP in unescape(page)
    for name in ("families", "curves", "layers", "confusion", "errors"):
        assert (folder / "out" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (folder / "out" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert "<svg" in (folder / "out" / f"{name}.svg").read_text(encoding="utf-8")


def test_names_are_text_in_the_latex_table(folder):
    lines = (folder / "out" / "table.tex").read_text(encoding="utf-8").splitlines()
    rows = [line.split(" & ") for line in lines if line.endswith(r"\\")]
    assert [row[0] for row in rows] == [
        "family",
        r"\_\$\textbackslash{}frac\$ \textless{}i id=leaked\textgreater{}"
        r"mine\textless{}/i\textgreater{}",
        *("vectors", "majority", "lookup table"),
    ]
    assert {len(row) for row in rows} == {7} and r"\begin{tabular}{lrrrrrr}" in lines


def test_the_confusion_matrix_adds_up_to_the_accuracy(folder):
    cells = pq.read_table(
        folder / "out" / "confusion.parquet", filters=[("family", "=", "vectors")]
    )
    right = np.array(cells["meaning"]) == np.array(cells["prediction"])
    accuracy = pq.read_table(folder / "out" / "results.parquet")["accuracy"][-1].as_py()
    assert np.average(right, weights=cells["count"]) == pytest.approx(accuracy)


@pytest.mark.parametrize("width", [380, 1200])
def test_a_browser_shows_every_figure_and_names_as_text(folder, width, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    inspector = folder / "inspector.html"
    inspector.write_text(INSPECTOR.format(width=width))
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        *(f"--user-data-dir={tmp_path}", "--allow-file-access-from-files", "--dump-dom"),
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    ]
    command = [chromium, *flags, inspector.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    seen = json.loads(unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert len(seen["images"]) == 5 and all(seen["images"])
    assert (seen["leaked"], seen["overflow"]) == (0, 0)
    for text in (MARKUP, FAMILY, LABEL, "绿色", "3cosadd", "seed=0"):
        assert text in seen["text"]
