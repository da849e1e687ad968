import csv

import numpy as np
import pytest

pytest.importorskip("torch")

from gibbsvec.analysis import fano_ceiling, reproduce
from gibbsvec.analysis.tasks import colors


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("GIBBSVEC_DATA", str(tmp_path))
    monkeypatch.setenv("GIBBSVEC_CACHE", str(tmp_path / "cache"))
    for name in ("colors", "tvsub"):
        (tmp_path / "meaning" / name).mkdir(parents=True)
    return tmp_path


def results(experiment, data):
    reproduce(experiment, data / "out", family=["tfidf"])
    with (data / "out" / "results.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_colours_that_their_names_give_away(data, monkeypatch):
    monkeypatch.setattr(colors, "EPSILONS", (0.2,))
    parts = ("Status", "ColH", "ColS", "ColL")
    chips = ",".join(chip + part for chip in ("click", "alt1", "alt2") for part in parts)
    lines = [f"gameid,roundNum,outcome,role,contents,{chips}"]
    for number, name in enumerate(["red", "green", "blue"] * 40):
        shown = f"target,{number % 3 * 120},100,50,distr1,0,0,50,distr2,0,0,50"
        lines.append(f"{number // 10},{number},true,speaker,{name},{shown}")
    (data / colors.DOWNLOAD.path).write_text("\n".join(lines))
    (row,) = results("colors", data)
    assert (row["bins"], row["published_theorem_2"]) == ("3", "0.70")
    assert float(row["best_on_test"]) == float(row["ceiling"]) == 1
    assert float(row["theorem_2"]) > 0.99


def test_a_model_that_reads_whole_lines_passes_theorem_1_on_their_forms(data):
    pairs = [
        ("谢谢", "我 谢谢"),
        ("好 吗", "你 好 吗"),
        ("他 来", "他 来"),
        ("她 来", "她 来"),
    ] * 25
    for part in ("dev", "test"):
        for name, lines in zip(("src", "oracle_dp_src"), np.transpose(pairs), strict=True):
            file = data / "meaning" / "tvsub" / f"{part}_{name}"
            file.write_text("\n".join(lines), encoding="utf-8")
    ours = {row["figure"]: float(row["ours"]) for row in results("zero-pronoun", data)}
    assert (ours["lines"], ours["share dropped"], ours["tfidf"]) == (200, 0.5, 1)
    assert ours["Theorem 1, 13 forms"] == pytest.approx(fano_ceiling(0.5, 12))
    assert 0.55 < ours["baseline"] < 0.95
