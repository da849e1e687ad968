"""Files of two words or texts and a rating, with or without a header or further columns."""

import re
from dataclasses import replace

from gibbsvec.evaluate.benchmarks.kinds import Similarities, look_like_texts
from gibbsvec.evaluate.benchmarks.sheet import NUMBER, Sheet, in_named_order
from gibbsvec.io.tables.layout import Row
from gibbsvec.io.tables.names import folded
from gibbsvec.runtime.errors import InputError

# These match whole names. A part says too little: rating_sd is not a rating.
_RATING_NAME = re.compile(
    r"score|sim(ilarity|lex999)?|rating|relatedness|mean|avg|average|gold|human \(mean\)"
)
_TEXT_NAME = re.compile(r"(sentence|sent|text)[ _]?[12ab]")
_WORD_NAME = re.compile(rf"(word|w|term)[ _]?[12ab]|{_TEXT_NAME.pattern}")
_SPLIT_NAME = re.compile(r"split|(sem ?eval[ _]?)?set|partition")
_BROKEN_RATING = re.compile(r"|n/?a|nan|null|none|inf|infinity|[\W\d].*|.*\d[.,]\d.*")
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_MOST_LABELS = 12
_ROLES = "WORD1,WORD2,RATING"


def is_rated(row: Row) -> bool:
    """Whether a row has a number beside two other cells."""
    return len(row.cells) >= 3 and any(map(NUMBER.fullmatch, row.cells))


def read_similarities(name: str, sheet: Sheet) -> Similarities:
    """Find the columns from the header where there is one, and from their contents otherwise."""
    sheet, header = _with_header(sheet)
    pairs = replace(sheet, rows=sheet.rows[1:]) if header else sheet
    if not pairs.rows:
        raise InputError(f"{sheet.source} has a header and no pairs")
    is_plain = 2 * sum(len(row.cells) == 3 for row in pairs.rows) > len(pairs.rows)
    width = len(header) or (3 if is_plain else pairs.width)
    columns = [0, 1, 2] if sheet.is_chosen else _choose_columns(sheet, pairs, header, width)
    first, second, ratings = map(pairs.column, columns)
    names = list(map(folded, header))
    is_named = bool(names and _TEXT_NAME.fullmatch(names[columns[0]]))
    are_texts = is_named or look_like_texts(first + second)
    kind = "texts" if are_texts else "words"
    for row, *sides, rating in zip(pairs.rows, first, second, ratings, strict=True):
        is_broken = not are_texts and "\n" in "".join(sides)
        if is_broken or not (all(sides) and NUMBER.fullmatch(rating)):
            raise sheet.misfit(row, f"two {kind} and a rating")
        if any(row.cells[width:]):
            raise sheet.misfit(row, f"{width} cells, with no decimal comma splitting one")
    if all(re.search(r".-[nvj]\Z", word) for word in first + second):  # MEN's form: "sun-n"
        first, second = ([word[:-2] for word in words] for words in (first, second))
    named = [sheet.name_of(at, header) for at in columns]
    numbers = _numbers(ratings, sheet, named[2].strip("'"))
    sheet.report(f"{kind} from columns {named[0]} and {named[1]}, ratings from column {named[2]}")
    splits = next(
        (pairs.column(at) for at, it in enumerate(names) if _SPLIT_NAME.fullmatch(it)), []
    )
    splits = splits if len(set(splits)) <= _MOST_LABELS else []
    return Similarities(name, list(zip(first, second, numbers, strict=True)), are_texts, splits)


def _with_header(sheet: Sheet) -> tuple[Sheet, list[str]]:
    """A sheet that begins at its header or its first pair, and the header's cells.

    Where pairs have different numbers of ratings, such rows may have passed for titles.
    """
    titles, rows = list(sheet.titles), list(sheet.rows)
    if not (sheet.has_header or sheet.is_chosen):
        while titles and not _is_header(rows[0], sheet) and _belongs(titles[-1], sheet):
            rows.insert(0, titles.pop())
    has_header = sheet.has_header or _is_header(rows[0], sheet)
    return replace(sheet, titles=titles, rows=rows), rows[0].cells if has_header else []


def _belongs(title: Row, sheet: Sheet) -> bool:
    """Whether a row has a rating, or is split in a way that a title's own punctuation cannot be."""
    has_rating = len(title.cells) > 2 and NUMBER.fullmatch(title.cells[2])
    return bool(has_rating or (sheet.separator == "\t" and any(title.cells[1:])))


def _is_header(row: Row, sheet: Sheet) -> bool:
    """A pair whose rating is missing or broken is not to be taken for one."""
    names = list(map(folded, row.cells))
    if names == ["0", "1", "2"] or len(list(filter(_WORD_NAME.fullmatch, names))) == 2:
        return True
    above_numbers = (names[at] for at in _numeric_columns(sheet) if at < len(names))
    return not _BROKEN_RATING.fullmatch(next(above_numbers, ""))


def _numeric_columns(sheet: Sheet) -> list[int]:
    sample = replace(sheet, rows=list(filter(is_rated, sheet.rows[:200])) or sheet.rows[:1])
    filled = (list(filter(None, sample.column(at))) for at in range(sample.width))
    return [
        at
        for at, it in enumerate(filled)
        if 2 * len(list(filter(NUMBER.fullmatch, it))) >= len(it) > 0
    ]


def _choose_columns(sheet: Sheet, pairs: Sheet, header: list[str], width: int) -> list[int]:
    names = dict(enumerate(map(folded, header)))
    numeric = [at for at in _numeric_columns(pairs) if at < width]
    words = [at for at, name in names.items() if _WORD_NAME.fullmatch(name)]
    if len(words) == 2:
        words = in_named_order(header, words)
    else:
        splits = [at for at, name in names.items() if _SPLIT_NAME.fullmatch(name)]
        words = [at for at in range(width) if at not in numeric + splits]
        if all(_holds_labels(pairs.column(at)) for at in words[2:]):
            words = words[:2]
    if len(words) != 2:
        raise sheet.unclear("it is not clear which two columns hold the words", _ROLES)
    ratings = [at for at in numeric if at not in words]
    if header:
        ratings = [at for at, name in names.items() if _RATING_NAME.fullmatch(name)] or ratings
    elif (
        len(ratings) > 3
        and words == [0, 1]
        and all(_leads_its_votes(row.cells[2:]) for row in pairs.rows)
    ):
        ratings = [2]
    if len(ratings) != 1:
        raise sheet.unclear("it is not clear which column holds the ratings", _ROLES)
    return words + ratings


def _holds_labels(cells: list[str]) -> bool:
    """Whether a column has only a few values, as parts of speech or splits do."""
    return len(set(cells)) <= min(_MOST_LABELS, len(cells) // 4)


def _leads_its_votes(cells: list[str]) -> bool:
    """Whether the first number lies among the rest, as a mean does. Rare Words is laid out so."""
    numbers = [float(cell) for cell in cells if _PLAIN_NUMBER.fullmatch(cell)]
    return len(numbers) > 1 and min(numbers[1:]) <= numbers[0] <= max(numbers[1:])


def _numbers(ratings: list[str], sheet: Sheet, column: str) -> list[float]:
    semicolons = sheet.separator == ";"
    if not semicolons and all(map(_PLAIN_NUMBER.fullmatch, ratings)):
        return list(map(float, ratings))  # the published files need not wait for Arrow to load
    import pyarrow as pa

    from gibbsvec.io.tables.numbers import as_floats

    try:
        return as_floats(pa.chunked_array([ratings]), column, semicolons).to_pylist()
    except InputError as error:
        raise InputError(f"{sheet.source}: {error}") from None
