"""The tutorial's commands, run as they are written, against the output that it shows."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[3] / "docs" / "tutorial.md").read_text(encoding="utf-8")
SESSIONS = re.findall(r"```console\n\$ gibbsvec (.*?)\n(.*?)```", PAGE, re.DOTALL)
NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*(?:e-\d+)?")


@pytest.fixture(autouse=True)
def addresses(shared_data, tmp_path, monkeypatch):
    shutil.copy(shared_data / "corpora/state-of-the-union.parquet", tmp_path / "addresses.parquet")
    monkeypatch.chdir(tmp_path)


def words_and_numbers(line):
    """Another processor may round otherwise, and so swap two neighbours."""
    words = sorted(NUMBER.sub("", line).replace(",", "").split())
    return words, [float(number.replace(",", "")) for number in NUMBER.findall(line)]


@pytest.mark.parametrize(("typed", "shown"), SESSIONS, ids=range(len(SESSIONS)))
def test_a_command_prints_what_is_shown(command, typed, shown):
    arguments = shlex.split(typed)
    printed = command(*arguments)
    remaining = map(words_and_numbers, printed.splitlines())
    for line in shown.replace("...\n", "").splitlines():
        words, numbers = words_and_numbers(line)
        assert (words, pytest.approx(numbers, abs=0.02)) in remaining, f"{line}\n\n{printed}"
    assert all(Path(name).exists() for name in arguments if name.endswith((".png", ".csv")))


def test_the_program_gives_what_its_comments_say():
    [program], names = re.findall("```python\n(.*?)```", PAGE, re.DOTALL), {}
    exec(program, names)
    said = dict(re.findall(r"(\w+) = .*# about (.*)", program))
    assert len(said) == 2
    assert len(SESSIONS) == 5
    for name, value in said.items():
        assert names[name] == pytest.approx(float(value), abs=0.05)
