"""docs/api.md against the code."""

import inspect
import re
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest

PAGE = (Path(__file__).parent.parent / "docs" / "api.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^## `([\w.]+)`\n(.*?)(?=^## |\Z)", PAGE, re.MULTILINE | re.DOTALL))


def entries(package):
    """Each name in a table's first column, with its parameters if they are shown."""
    cells = re.findall(r"^\| (`.*?`) \|", SECTIONS[package], re.MULTILINE)
    return re.findall(r"`([\w.]+)(\(.*?\))?`", " ".join(cells))


@pytest.mark.parametrize("package", SECTIONS)
def test_the_page_lists_exactly_the_public_names(package):
    public = {
        name for name in import_module(package).__all__ if f"{package}.{name}" not in SECTIONS
    }
    assert {name.split(".")[0] for name, _ in entries(package)} == public


@pytest.mark.parametrize("package", SECTIONS)
def test_signatures_are_the_real_ones(package):
    for name, shown in entries(package):
        found = reduce(getattr, name.split("."), import_module(package))
        if shown:
            parameters = inspect.signature(found).parameters.values()
            bare = [one.replace(annotation=one.empty) for one in parameters if one.name != "self"]
            pattern = re.escape(shown).replace(re.escape("..."), ".*")
            assert re.fullmatch(pattern, str(inspect.Signature(bare))), name
