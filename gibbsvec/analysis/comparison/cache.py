"""Finished results on disk, so that a second run computes only what is new."""

import json
from collections.abc import Callable
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from gibbsvec.analysis.comparison.results import FamilyResult, Scores
from gibbsvec.analysis.probes.probe import load_probe
from gibbsvec.io.digests import digest
from gibbsvec.io.downloads import cache_folder
from gibbsvec.io.outputs import writing_file

_CACHE = "comparisons-v2"


def cached_json(key: list[Any], compute: Callable[[], Any]) -> Any:
    """The JSON value that `compute` returned for this key, now or in an earlier run."""
    file = _place(key).with_suffix(".json")
    if not file.exists():
        _write_json(file, compute())
    return json.loads(file.read_text(encoding="utf-8"))


def read_family(key: list[Any], name: str) -> FamilyResult | None:
    folder = _place(key)
    if not (folder / "scores.json").exists():
        return None
    scores = Scores.from_json(json.loads((folder / "scores.json").read_text(encoding="utf-8")))
    with np.load(folder / "answers.npz") as saved:
        answers, surprisals = saved["answers"], saved.get("surprisals")
    return FamilyResult(name, scores, load_probe(folder / "probe.npz"), answers, surprisals)


def write_family(key: list[Any], result: FamilyResult) -> None:
    folder = _place(key)
    with writing_file(folder / "probe.npz") as draft:
        result.probe.save(draft)
    with writing_file(folder / "answers.npz") as draft:
        others: dict = {} if result.surprisals is None else {"surprisals": result.surprisals}
        np.savez(draft, answers=result.answers, **others)
    _write_json(folder / "scores.json", asdict(result.scores))  # last: it marks the entry as whole


def _place(key: list[Any]) -> Path:
    return cache_folder() / _CACHE / digest(version("gibbsvec"), *key)[:32]


def _write_json(file: Path, value: Any) -> None:
    with writing_file(file) as draft:
        draft.write_text(json.dumps(value, default=str), encoding="utf-8")
