import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibbsvec.corpus import read_table
from gibbsvec.io.tables.quotes import last_row_end
from gibbsvec.runtime.errors import InputError

STRAY = '1,"Well, he said\n2,plain\n3,"quoted"\n'


def feed(text, step):
    data, rest = text.encode(), b""
    for first in range(0, len(data), step):
        rest += data[first : first + step]
        rest = rest[last_row_end(rest, ",") :]


@given(st.lists(st.lists(st.text('a", \r\né'), min_size=1)), st.integers(1, 9))
def test_a_stray_quote_is_found_after_any_valid_rows_however_they_are_cut(rows, step):
    written = io.StringIO()
    csv.writer(written).writerows(rows)
    with pytest.raises(InputError, match="Well, he said"):
        feed(written.getvalue() + STRAY, step)


def test_a_stray_quote_does_not_merge_rows(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("id,text\n" + STRAY)
    with pytest.raises(InputError, match="takes in the rows after it"):
        read_table(path)


def test_quotes_that_lose_no_row_are_read(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text('id,text\n1,a 5" disk\n2,"Go" he said\n3,"two\nlines" \n4,"last"')
    assert read_table(path)["id"].to_pylist() == ["1", "2", "3", "4"]
