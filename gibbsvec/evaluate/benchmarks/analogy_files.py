"""Analogies in BATS's layout (a pair a line) and Google's (a question a line)."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import PurePosixPath

from gibbsvec.evaluate.benchmarks.kinds import Analogies, Pair, Relation
from gibbsvec.evaluate.benchmarks.rows import Row, split_rows
from gibbsvec.runtime.errors import InputError

_NOT_A_RELATION = re.compile(r"read[ _-]?me|licen[cs]e|copying|notice|citation", re.IGNORECASE)
_BETWEEN_ANSWERS = re.compile(r"/|,(?!\d)")
_DECIMAL = re.compile(r"-?\d*[.,]\d+")
_COLUMN_NAME = re.compile(r"(?:word|answers?|source|target|expected)[ _]?\d?", re.IGNORECASE)


def read_relations(source: object, name: str, files: Mapping[PurePosixPath, bytes]) -> Analogies:
    """Read BATS's layout: a file a relation, in a folder a group."""
    paths = sorted(path for path in files if not _NOT_A_RELATION.match(path.name))
    if not paths:
        raise InputError(f"{source} holds no relation: a .txt file with a pair of words a line")
    grouped = len({path.parent for path in paths}) > 1
    stems = Counter(path.stem for path in paths)
    relations = []
    for path in paths:
        place = f"{source}/{path}"
        title = path.stem if stems[path.stem] == 1 else str(path.with_suffix(""))
        group = re.sub(r"^\d+_", "", path.parent.name).replace("_", " ").lower() if grouped else ""
        relations.append(Relation(title, read_pairs(place, split_rows(place, files[path])), group))
    return Analogies(name, relations)


def read_pairs(source: object, rows: list[Row]) -> list[Pair]:
    """Read a word and its answers, split by "/" or commas, from each row."""
    pairs: list[Pair] = []
    for line, fields in _without_header(rows):
        answers = [
            answer.strip() for field in fields[1:] for answer in _BETWEEN_ANSWERS.split(field)
        ]
        if len(fields) != 2 or not fields[0] or not any(answers):
            raise InputError(
                f"{source}, line {line}: expected a word and its answers (such as 'mouse', a tab, "
                f"'mice/mouses'), but found {' '.join(fields)[:80]!r}"
            )
        pairs.append((fields[0], tuple(dict.fromkeys(filter(None, answers)))))
    if 2 * sum(1 for _, answers in pairs if _DECIMAL.fullmatch(answers[0])) > len(pairs):
        raise InputError(f"{source} has one word and a number on a line; a rating needs two words")
    return pairs


def read_questions(source: object, name: str, rows: list[Row]) -> Analogies:
    """Read Google's layout: "a b c d" under ": section" headings, syntactic if named gram..."""
    sections: dict[str, list[list[str]]] = {}
    section = name
    for line, fields in _without_header(rows):
        if len(fields) == 1 and fields[0].startswith(":"):
            section = fields[0][1:].strip() or name
        elif len(fields) == 4 and all(fields):
            sections.setdefault(section, []).append(fields)
        else:
            raise InputError(
                f"{source}, line {line}: expected four words or ': section', but found "
                f"{' '.join(fields)[:80]!r}"
            )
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


def _without_header(rows: list[Row]) -> list[Row]:
    return rows[1:] if rows and all(map(_COLUMN_NAME.fullmatch, rows[0].fields)) else rows
