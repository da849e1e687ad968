import datetime

import numpy as np
import pytest

from gibbsvec.embed.studies.settings import SliceSettings
from gibbsvec.embed.studies.slicing.slices import slice_documents
from gibbsvec.runtime.errors import InputError

YEARS = ["1990", "850", "1991", "2000", None, "2001", " 2002 "]


def sliced(values, sizes=None, **options):
    sizes = np.ones(len(values)) if sizes is None else np.array(sizes)
    slices = slice_documents("c", values, sizes, SliceSettings(**options), few=5)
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


def trajectory(values, smooth=True):
    return slice_documents("c", values, np.ones(len(values)), SliceSettings(), smooth=smooth)


def test_a_kernel_weighs_slices_by_their_distance():
    slices = trajectory([*range(1790, 2022), None])
    assert (slices.names[:2], slices.names[-1], slices.width) == (["1790", "1800"], "2020", 20)
    assert slices.of_documents[[0, 4, 5, -2, -1]].tolist() == [0, 0, 1, 23, -1]
    assert slices.weights()[0, :3] == pytest.approx(np.exp([0, -1 / 8, -1 / 2]))
    assert slices.reach()[5].nonzero()[0].tolist() == [3, 4, 5, 6, 7]


def test_a_few_numbers_stay_apart_unless_a_kernel_is_asked_for():
    assert trajectory(range(10)).width is None
    assert trajectory(range(10), smooth=4.0).names == ["0", "2", "4", "6", "8"]


def test_dates_are_smoothed_in_days():
    days = [datetime.date(2020, 1, 1) + datetime.timedelta(day) for day in range(100)]
    slices = trajectory(days, smooth=20.0)
    assert slices.names[:2] == ["2020-01-09", "2020-01-23"]
    hours = [f"2020-01-01T{hour:02}:30:00+02:00" for hour in range(24)]
    assert trajectory(hours).names[0] == "2019-12-31 23:00:00"


def test_steps_of_months_and_years_follow_the_calendar():
    months = trajectory(
        [f"{year}-{month:02}-15" for year in (1960, 1961) for month in range(1, 13)]
    )
    assert months.names[:3] == ["1960-02-01", "1960-03-01", "1960-04-01"]
    assert set(months.reach().sum(axis=1)[2:-2]) == {5}
    years = trajectory([f"{year}-01-28" for year in range(1990, 2022)])
    assert years.names[:2] == ["1991-01-01", "1992-01-01"]


@pytest.mark.parametrize(
    ("values", "smooth", "message"),
    [
        (np.linspace(0, 1, 30), 1e-5, "--smooth must be about 0.02 to 0.5"),
        (range(30), 500.0, "--smooth must be about"),
        (["a", "b"], 1.0, "cannot be cut into ranges"),
        (["2020-01-01", "2020-13-45"], 1.0, "'2020-13-45', which is not a date"),
    ],
)
def test_unusable_kernels_are_explained(values, smooth, message):
    with pytest.raises(InputError, match=message):
        trajectory(values, smooth)
