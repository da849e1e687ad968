import numpy as np
import pyarrow as pa
import pytest

import gibbsvec
from gibbsvec.embed.studies.reweighting.study import open_study
from gibbsvec.embed.studies.settings import DriftSettings
from gibbsvec.embed.studies.slicing.blocks import find_blocks
from gibbsvec.embed.studies.slicing.sliced import SlicedStudy

NUMBERS = np.arange(80)


def blocks_of(table, by, **options):
    with open_study(table, DriftSettings, options, by=by) as (study, settings):
        blocks = find_blocks(SlicedStudy(study, by, settings), settings)
    return blocks.column, blocks.count


def with_columns(table, **columns):
    return pa.table(table.to_pydict() | columns)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"author": NUMBERS // 8, "book": NUMBERS // 4}, ("author", 10)),
        ({"author": (NUMBERS + 1) // 8}, ("author", 11)),  # one writes in both slices
        ({"author": [f"{'Aa'[n % 2]}{n // 8}" if n else None for n in NUMBERS]}, ("author", 11)),
        ({"weekday": NUMBERS % 7}, (None, 80)),  # it crosses the slices
        ({"title": NUMBERS}, (None, 80)),
        ({"era": NUMBERS // 40}, (None, 80)),  # it is the slices
        ({"volume": NUMBERS // 40 * 2 + NUMBERS % 2}, (None, 80)),  # it explains nothing
    ],
)
def test_the_coarsest_nested_column_is_used(eras, columns, expected):
    assert blocks_of(with_columns(eras, **columns), "year") == expected


def test_a_few_authors_count_if_their_wording_differs_but_periods_do_not(eras, caplog):
    def with_habits(authors):
        texts = eras["text"].to_pylist()
        texts = [
            text + f"\nt{n}w1 t{n}w2 t{n}w3" * 9 for text, n in zip(texts, authors, strict=True)
        ]
        return with_columns(eras, text=texts, group=authors)

    assert blocks_of(with_habits(NUMBERS // 20), "year") == (None, 80)
    result = gibbsvec.drift(with_habits(NUMBERS // 40 * 2 + NUMBERS % 2), "year", dim=12)
    assert (result.block, result.blocks, result.changed) == ("group", 4, [])
    assert "too few ways (3)" in caplog.text
    assert "--block none" in caplog.text


def test_options_overrule_the_search(authors):
    assert blocks_of(authors, "side", block="none") == (None, 120)
    assert blocks_of(authors, "side", block="Day") == ("Day", 7)
    assert blocks_of(authors, "side", unit="document") == (None, 120)
    assert blocks_of(authors, "side", unit="line") == (None, 32)
