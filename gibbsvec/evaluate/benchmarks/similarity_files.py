"""Files of two words and a rating, with or without a title, a header or further columns."""

import logging
import math
import re
from itertools import islice, zip_longest

from gibbsvec.evaluate.benchmarks.kinds import Similarities
from gibbsvec.evaluate.benchmarks.rows import Row
from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)

_NUMBER = re.compile(r"[-+−]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d{1,2})?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_RATING_NAME = re.compile(
    r"score|sim(?:ilarity|lex999)?|rating|relatedness|mean|gold", re.IGNORECASE
)
_BROKEN_RATING = re.compile(
    r"|n/?a|nan|null|none|inf|infinity|[\W\d].*|.*\d[.,]\d.*", re.IGNORECASE
)
_PANDAS_HEADER = ["0", "1", "2"]  # of unnamed columns
_WORD_NAME = re.compile(r"(?:word|w|term)[ _]?[12ab]", re.IGNORECASE)


def is_rated(row: Row) -> bool:
    """Whether a row has a number beside two other fields."""
    return len(row.fields) >= 3 and any(map(_NUMBER.fullmatch, row.fields))


def read_similarities(source: object, name: str, rows: list[Row]) -> Similarities:
    """Find the columns from the header where there is one, and from their contents otherwise."""
    numeric = _numeric_columns(rows)
    start = _find_start(rows, numeric.index(True) if any(numeric) else 0)
    header = rows[start - 1].fields if start else []
    if start > 1 or len(header) == 1:
        logger.info("%s: the pairs begin after line %d", source, rows[start - 1].line)
    rows = rows[start:]
    columns = _choose_columns(source, header, numeric)
    width = len(header) if len(header) > 2 else math.inf
    if not header and 2 * sum(len(row.fields) == 3 for row in rows) > len(rows):
        width = 3
    cells = []
    for line, fields in rows:
        first, second, rating = (fields[at] if at < len(fields) else "" for at in columns)
        found = " ".join(fields)[:80]
        if not (first and second and _NUMBER.fullmatch(rating)):
            raise InputError(
                f"{source}, line {line}: expected two words and a rating, but found {found!r}"
            )
        if len(fields) > width:
            raise InputError(
                f"{source}, line {line}: {found!r} has more than {width} fields; "
                "is a decimal comma splitting its rating?"
            )
        cells.append((first, second, rating))
    _check_commas(source, rows, [rating for _, _, rating in cells])
    if all(re.search(r".-[nvj]\Z", word) for cell in cells for word in cell[:2]):
        cells = [(a[:-2], b[:-2], rating) for a, b, rating in cells]  # MEN's lemma form: "sun-n"
    decimal = str.maketrans(",−", ".-")
    return Similarities(name, [(a, b, float(text.translate(decimal))) for a, b, text in cells])


def _numeric_columns(rows: list[Row]) -> list[bool]:
    """For each column, whether most of its cells in the first rated rows are numbers."""
    columns = zip_longest(*(row.fields for row in islice(filter(is_rated, rows), 200)))
    filled = [list(filter(None, column)) for column in columns]
    return [2 * sum(1 for c in cells if _NUMBER.fullmatch(c)) >= len(cells) for cells in filled]


def _find_start(rows: list[Row], column: int) -> int:
    """The first row of pairs, given a `column` of numbers.

    A pair whose rating is missing or broken is not to be taken for a title or a header.
    """
    cells = [fields[column] if column < len(fields) else "" for _, fields in rows]
    start = 0
    for start, (_, fields) in enumerate(rows):
        titles = list(filter(None, fields))
        if titles == _PANDAS_HEADER or sum(1 for t in titles if _WORD_NAME.fullmatch(t)) == 2:
            return start + 1
        if len(fields) > 2 and _NUMBER.fullmatch(cells[start]):
            break
    while (
        start
        and column
        and len(rows[start - 1].fields) > 1
        and _BROKEN_RATING.fullmatch(cells[start - 1])
    ):
        start -= 1
    return start


def _choose_columns(source: object, header: list[str], numeric: list[bool]) -> list[int]:
    words = [at for at, title in enumerate(header) if _WORD_NAME.fullmatch(title)]
    if len(words) != 2:
        words = [at for at, is_number in enumerate(numeric) if not is_number][:2]
    numbers = [at for at, is_number in enumerate(numeric) if is_number and at not in words]
    if len(words) < 2 or not numbers:
        raise InputError(f"{source} needs two columns of words and a column of ratings")
    if len(header) < len(numeric):
        return [*words, next((at for at in numbers if at > words[1]), numbers[0])]
    for names_rating in (_RATING_NAME.fullmatch, _RATING_NAME.search):
        if len(named := [at for at in numbers if names_rating(header[at])]) == 1:
            return words + named
    ratings = [at for at in numbers if at > words[1]] or numbers  # an id may come first
    if len(ratings) > 1:
        raise InputError(f"{source} has several columns of numbers; name the ratings 'score'")
    return words + ratings


def _check_commas(source: object, rows: list[Row], ratings: list[str]) -> None:
    """Refuse ratings whose commas could mark thousands."""
    with_commas = [
        (row, rating) for row, rating in zip(rows, ratings, strict=True) if "," in rating
    ]
    if with_commas and all(_THOUSANDS.fullmatch(rating) for _, rating in with_commas):
        row, rating = with_commas[0]
        raise InputError(
            f"{source}, line {row.line}: the comma in {rating} could mark decimals or thousands; "
            "write ratings with a decimal point"
        )
