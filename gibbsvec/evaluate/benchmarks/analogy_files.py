"""Analogies in BATS's layout (a pair a line) and Google's (a question a line)."""

import os
import re
from bisect import bisect
from collections import Counter
from collections.abc import Mapping
from pathlib import PurePosixPath

from gibbsvec.evaluate.benchmarks.kinds import Analogies, Pair, Relation
from gibbsvec.evaluate.benchmarks.sheet import Sheet, in_named_order
from gibbsvec.io.kinds import Kind, kind_of
from gibbsvec.io.tables.layout import Row
from gibbsvec.io.tables.names import folded
from gibbsvec.runtime.errors import InputError

_BETWEEN_ANSWERS = re.compile(r"/|,(?!\d)")
_DECIMAL = re.compile(r"-?\d*[.,]\d+")
_COLUMN_NAME = "word|term|answer|source|target|expected|column|singular|plural|lemma"
_QUESTION_WORD = re.compile(r"(word|w|term|column)[ _]?[1-4a-d]|[a-d][*'′]?|answer|target|expected")
# In a plain list these could be a pair, such as "question answer". A CSV file expects a header.
_TABLE_COLUMN_NAME = (
    "[abcdwxy]|question|query|input|output|from|to|first|second|key|value|base|stem|form|inflected"
    "|infinitive|present|past|past tense|positive|comparative|superlative|adjective|adverb|noun"
    "|verb|synonym|antonym|hypernym|hyponym|country|capital|city|currency|language|"
)


def read_relations(source: str, name: str, sheets: Mapping[PurePosixPath, Sheet]) -> Analogies:
    """Read BATS's layout: a file a relation, in a folder a group."""
    if not sheets:
        raise InputError(f"{source} holds no relation: a .txt file with a pair of words a line")
    grouped = len({path.parent for path in sheets}) > 1
    stems = Counter(path.stem for path in sheets)
    relations = []
    for path in sorted(sheets):
        title = path.stem if stems[path.stem] == 1 else str(path.with_suffix(""))
        group = re.sub(r"^\d+_", "", path.parent.name).replace("_", " ").lower() if grouped else ""
        relations.append(Relation(title, read_pairs(sheets[path]), group))
    return Analogies(name, relations)


def read_pairs(sheet: Sheet) -> list[Pair]:
    """Read a word and its answers, split by "/" or commas, from each row."""
    pairs: list[Pair] = []
    for row in _below_header(sheet, ("words", "answers")):
        word, given, *others = [*row.cells, ""]
        answers = [answer.strip() for answer in _BETWEEN_ANSWERS.split(given)]
        if not word or not any(answers) or any(others) or "\n" in word + given:
            raise sheet.misfit(
                row, "a word and its answers (such as 'mouse', a tab, 'mice/mouses')"
            )
        pairs.append((word, tuple(dict.fromkeys(filter(None, answers)))))
    if 2 * sum(1 for _, answers in pairs if _DECIMAL.fullmatch(answers[0])) > len(pairs):
        raise InputError(
            f"{sheet.source} has one word and a number on a line; a rating needs two words"
        )
    return pairs


def read_questions(name: str, sheet: Sheet) -> Analogies:
    """Read Google's layout: "a b c d" under ": section" headings, syntactic if named gram..."""
    sections: dict[str, list[list[str]]] = {}
    starts, titles = list(sheet.headings), [name, *sheet.headings.values()]
    below_heading = [row for row in sheet.titles if starts and row.line > starts[0]]
    for row in below_heading + _below_header(sheet, ("a", "b", "c", "d")):
        if len(row.cells) < 4 or not all(row.cells[:4]) or any(row.cells[4:]):
            raise sheet.misfit(row, "four words or ': section'")
        sections.setdefault(titles[bisect(starts, row.line)] or name, []).append(row.cells[:4])
    syntactic = {title for title in sections if title.lower().startswith("gram")}
    relations = []
    for title, lines in sections.items():
        pairs: dict[Pair, int] = {}
        questions = [
            (pairs.setdefault((a, (b,)), len(pairs)), pairs.setdefault((c, (d,)), len(pairs)))
            for a, b, c, d in lines
        ]
        group = "syntactic" if title in syntactic else "semantic" if syntactic else ""
        relations.append(Relation(title, list(pairs), group, questions))
    return Analogies(name, relations)


def _below_header(sheet: Sheet, roles: tuple[str, ...]) -> list[Row]:
    has_header = sheet.has_header or _has_header(sheet, len(roles))
    if has_header and not sheet.is_chosen:
        names = sheet.rows[0].cells
        # Four columns may as well be a pair and two remarks.
        if len(names) != len(roles) or (len(roles) == 4 and not _name_a_question(names)):
            raise sheet.unclear("it is not clear what its columns hold", "WORD,ANSWERS")
        sheet = sheet.select(
            [*in_named_order(names, range(len(names))), *range(len(names), sheet.width)]
        )
    header = sheet.rows[0].cells if has_header else []
    named = (f"{it} from column {sheet.name_of(at, header)}" for at, it in enumerate(roles))
    sheet.report(", ".join(named) if header or sheet.is_chosen else "")
    return sheet.rows[1:] if has_header else sheet.rows


def _has_header(sheet: Sheet, width: int) -> bool:
    first, *others = sheet.rows
    if any(line < first.line for line in sheet.headings) or len(first.cells) < width:
        return False
    words, is_table = first.cells[:width], kind_of(sheet.source) is Kind.DELIMITED
    if _change(words) in (_change(row.cells) for row in others if len(row.cells) > 1):
        return False
    if _name_a_question(words) or _are_names(words, _TABLE_COLUMN_NAME * is_table):
        return True
    recurs = any(set(words) & set(row.cells) for row in others)
    lines = [row.line for row in others[:2]]
    stands_apart = len(lines) == 2 and first.line + 1 < lines[0] == lines[1] - 1  # as a title does
    if not (is_table or stands_apart) or sheet.is_chosen or recurs or "/" in words[1]:
        return False
    numbers = ",".join(map(str, sheet.places[:width]))
    raise sheet.unclear(
        f"line {first.line} may be a header or not",
        f"{','.join(words)} if it is one, or else :{numbers}",
    )


def _are_names(cells: list[str], further_names: str) -> bool:
    name = re.compile(rf"({further_names}{_COLUMN_NAME})s?([ _]?\d|[ _][abcd])?|w\d")
    return all(name.fullmatch(folded(cell)) for cell in cells)


def _name_a_question(cells: list[str]) -> bool:
    return len(set(cells)) == 4 and all(_QUESTION_WORD.fullmatch(folded(cell)) for cell in cells)


def _change(cells: list[str]) -> tuple[str, str]:
    """What is left of a pair's words without the letters that they begin or end with alike."""
    word, answer = cells[:2]
    start = len(os.path.commonprefix([word, answer]))  # noqa: RUF071 (these are not paths)
    if not start and answer.endswith(word):
        return "", answer.removesuffix(word)
    return word[start:], answer[start:]
