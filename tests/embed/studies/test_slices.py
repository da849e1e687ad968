import datetime

import numpy as np
import pytest

from gibbsvec.embed.studies.settings import DriftSettings
from gibbsvec.embed.studies.significance import block_documents
from gibbsvec.embed.studies.slices import Slices, slice_documents
from gibbsvec.runtime.errors import InputError

YEARS = ["1990", "850", "1991", "2000", None, "2001", " 2002 "]


def sliced(values, sizes=None, **options):
    sizes = np.ones(len(values)) if sizes is None else np.array(sizes)
    slices = slice_documents("c", values, sizes, DriftSettings(**options))
    return slices.names, slices.of_documents.tolist()


@pytest.mark.parametrize(
    ("values", "options", "names", "parts"),
    [
        (YEARS, {}, ["850 to 1991", "2000 to 2002"], [0, 0, 0, 1, -1, 1, 1]),
        (YEARS, {"sizes": [1, 9, 1, 1, 50, 1, 1]}, ["850", "1990 to 2002"], [1, 0, 1, 1, -1, 1, 1]),
        (YEARS, {"cuts": "2002, 1000"}, ["850", "1990 to 2001", "2002"], [1, 0, 1, 1, -1, 1, 2]),
        (YEARS, {"only": [2000, "850"]}, ["2000", "850"], [-1, 1, -1, 0, -1, -1, -1]),
        ([10.0, 9.0, np.nan, 9.0], {}, ["9", "10"], [1, 0, -1, 0]),
        (["10", "9", "9.0"], {}, ["9", "10"], [1, 0, 0]),
        (["Whig", "", "Tory ", "whig"], {}, ["Tory", "Whig"], [1, -1, 0, 1]),
        (
            [datetime.date(2020, month, 1) for month in (12, 2, 3)],
            {"cuts": ["2020-06"]},
            ["2020-02-01 to 2020-03-01", "2020-12-01"],
            [1, 0, 0],
        ),
    ],
)
def test_values_become_slices(values, options, names, parts):
    assert sliced(values, **options) == (names, parts)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (["a", "a"], {}, "gives 1"),
        ([None, ""], {}, "gives 0"),
        ([None, ""], {"slices": 2}, "gives 0"),
        ([f"n{i}" for i in range(60)], {}, "gives 60"),
        ([*YEARS, "unknown"], {}, "holds 'unknown'"),
        (["a", "b"], {"slices": 2}, "cannot be cut into ranges"),
        (YEARS, {"cuts": "3000"}, "run from 850 to 2002"),
        (YEARS, {"cuts": "soon"}, "'soon' does not divide"),
        (["a", "b"], {"only": ["a", "c"]}, "never holds 'c'; its values include a, b"),
        (YEARS, {"cuts": "2000", "slices": 2}, "only one of"),
    ],
)
def test_unusable_columns_are_explained(values, options, message):
    with pytest.raises(InputError, match=message):
        sliced(values, **options)


def test_a_block_is_divided_between_slices():
    slices = Slices(["a", "b"], np.array([0, 0, 1, 1, 1, -1]))
    assert block_documents(slices, ["x", "x", "x", None, None, "x"]).tolist() == [0, 0, 1, 2, 3, -1]
