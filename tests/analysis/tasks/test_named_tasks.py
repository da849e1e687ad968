import json

import numpy as np
import pytest

from gibbsvec.analysis import best_lookup, load_task, measure_ceiling
from gibbsvec.analysis.tasks import circa, colors, homographs, xkcd, zero_pronoun
from gibbsvec.runtime.errors import InputError


def write(path, *lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def test_primary_colours_have_their_published_cielab_values():
    lab = colors.hsl_to_lab(np.array([[0, 100, 50], [240, 100, 50], [0, 0, 100]]))
    expected = [[53.24, 80.09, 67.20], [32.30, 79.19, -107.86], [100, 0, 0]]
    np.testing.assert_allclose(lab, expected, atol=0.05)


def test_a_round_is_its_speakers_messages_and_its_target(tmp_path):
    chips = [
        f"{chip}{part}"
        for chip in ("click", "alt1", "alt2")
        for part in ("Status", "ColH", "ColS", "ColL")
    ]
    red = "target,0,100,50,distr1,240,5,50,distr2,120,50,50"
    blue = "target,240,100,50,distr1,0,90,50,distr2,60,20,50"
    file = write(
        tmp_path / "colours.csv",
        ",".join(["gameid", "roundNum", "outcome", "role", "contents", *chips]),
        f'g,1,true,speaker,"red, ""bright""",{red}',
        f"g,1,true,listener,which?,{red}",
        f"g,1,true,speaker,NA,{red}",
        f"g,2,false,speaker,wrong,{red}",
        f"h,1,True,speaker,blue,{blue}",
    )
    first, second = colors.read_rounds(file).to_pylist()
    assert first == {
        "utterance": 'red, "bright" NA',
        **{"L": 1, "a": 1, "b": 1},
        "context": "greyish blue, medium green",
        "game": "g",
    }
    assert (second["utterance"], second["b"]) == ("blue", 0)


def test_c3_cells_are_a_colour_and_a_term(tmp_path):
    data = {"terms": ["red", "blue"], "color": [50, 70, 60, 30, 60, -100], "T": [0, 7, 3, 2]}
    assert xkcd.read_c3(write(tmp_path / "c3.json", json.dumps(data))).to_pylist() == [
        {"utterance": "red", "L": 50, "a": 70, "b": 60, "count": 7},
        {"utterance": "blue", "L": 30, "a": 60, "b": -100, "count": 2},
    ]


def test_a_changed_xkcd_download_is_not_kept(monkeypatch):
    monkeypatch.delenv("GIBBSVEC_DATA", raising=False)
    changed = json.dumps({"terms": ["red"], "color": [50, 70, 60], "T": [0, 7]})
    monkeypatch.setattr(
        "gibbsvec.io.downloads._receive", lambda _, received, *rest: write(received, changed)
    )
    with pytest.raises(InputError, match="not bee4ebf6"):
        xkcd.load()


def test_circa_with_and_without_the_question(tmp_path, monkeypatch):
    monkeypatch.setenv("GIBBSVEC_DATA", str(tmp_path))
    (tmp_path / "meaning").mkdir()
    rows = [
        "question-X\tanswer-Y\tjudgements",
        "Tea?\tIt is late.\tNo#No#Yes, if",
        "Bed?\tIt is late.\tYes#Yes",
    ]
    write(tmp_path / circa.DOWNLOAD.path, *rows)
    alone, asked = load_task("circa"), load_task("circa", with_context=True, sampled="texts")
    assert (alone.inputs.texts, alone.labels.tolist()) == (
        ["It is late."],
        ["No", "Yes, if", "Yes"],
    )
    assert asked.inputs.texts == ["Bed?\nIt is late.", "Tea?\nIt is late."]
    assert asked.sample.sampled == "texts"


def test_homograph_offsets_become_characters(tmp_path):
    header = '"homograph"\t"wordid"\t"sentence"\t"start"\t"end"'
    write(tmp_path / "train" / "bass.tsv", header, '"bass"\t"fish"\t"Café ""à"" bass"\t11\t15')
    (row,) = homographs.read_homographs(tmp_path).to_pylist()
    assert row["sentence"][row["start"] : row["end"]] == "bass"


def summary(lines):
    rows = zero_pronoun.pronoun_table(lines).to_pylist()
    return [(row["utterance"], row["meaning"], row["rule"], row["context"]) for row in rows]


def test_tvsub_lines_are_matched_by_characters(tmp_path):
    pairs = [
        ("过 五分钟 再说", "你过 五分钟 再说"),
        ("她们的 &quot; 吉他", "她们的 &quot; 吉他"),
        ("我 想 回去", "我 想 我 回去"),  # two pronouns
        ("好 啊", "他 不 来"),  # not the same line
        ("其他 人", "其他 人"),
    ]
    plain, full = (write(tmp_path / str(side), *(p[side] for p in pairs)) for side in (0, 1))
    assert summary(zero_pronoun.read_tvsub(plain, full)) == [
        ("过五分钟再说", "你", "我", ""),
        ('她们的"吉他', "她们", "她们", "过五分钟再说"),
    ]
    with pytest.raises(InputError, match=r"has 5 lines .* has 1"):
        list(zero_pronoun.read_tvsub(plain, write(tmp_path / "short", "好")))


def test_mzprt_tags_reach_neither_the_line_nor_its_context(tmp_path):
    lines = ["[doc]", "<他的>_Pa书叫<玉台新咏>", "<这>_UN<我们>_S走吧", "[doc]", "<它>_SOK"]
    assert summary(zero_pronoun.read_mzprt(write(tmp_path / "a.zh", *lines))) == [
        ("书叫<玉台新咏>", "他", "我", ""),
        ("走吧", "我们", "我", "书叫<玉台新咏>"),
        ("OK", "它", "我", ""),
    ]


def test_the_generated_task_is_ambiguous_and_context_helps():
    (bounds,) = measure_ceiling(load_task("topics", with_context=True).observed).bounds
    assert 0.7 < bounds.floor < bounds.ceiling < 0.9 < bounds.with_context.ceiling


@pytest.mark.parametrize(
    ("name", "size"),
    [("colors", 42_309), ("xkcd", 2_677_400), ("homographs", 16_102), ("chaosnli", 151_400)],
)
def test_real_tasks_have_their_known_sizes(shared_data, name, size):
    sample = load_task(name).sample
    assert sample.size == size
    if name == "homographs":
        assert best_lookup(sample).hits / size == pytest.approx(0.8501, abs=1e-4)


def test_real_zero_pronoun_lines_hold_no_tags(shared_data):
    task = load_task("zero-pronoun", with_context=True)
    assert set(task.labels) <= set(zero_pronoun.PRONOUNS)
    assert task.sample.size > 1000
    assert not [text for text in task.inputs.texts if ">_" in text or "&quot;" in text]
