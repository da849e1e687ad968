"""Evaluation results as terminal tables."""

import math
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from gibbsvec.evaluate.results import Estimate, Result, Score

_SCORE_TITLES = ("score", "95% interval", "coverage", "if known")

_Row = tuple[list[str], str]  # cells and their style


def print_results(results: Sequence[Result], *, relations: bool = False) -> None:
    """Print each benchmark's groups, with their `relations` if asked, and then the totals."""
    names = list(dict.fromkeys(result.vectors for result in results))
    each = len(results) // len(names)
    tests = [results[first::each] for first in range(each)]
    for test in tests:
        _print_parts(test, relations)
    _print_totals(tests)
    print("Accuracy is in percent. Coverage is the share of questions whose words are known,")
    print('and "if known" is the score on those alone.')
    if len(names) == 1:
        return
    print(f"Differences are paired, from {names[0]}; * marks an interval that excludes 0.")
    if (common := results[0].common_words) is not None:
        print(f"They use only the {common:,} words that all the vectors have, as questions and as")
        print('answers; "in common" is the score on those.')


def _print_parts(test: Sequence[Result], relations: bool) -> None:
    """One benchmark and method, with the vectors side by side."""
    titles = [f"{test[0].benchmark}, {test[0].method}"]
    if len(test) == 1:
        titles += _SCORE_TITLES
        rows = [([name, *_cells(s)], style) for name, (s,), style in _parts(test, relations)]
    else:
        in_common = "" if test[0].common_score is None else " in common"
        titles += [f"{result.vectors}\nscore (coverage){in_common}" for result in test]
        rows = [
            ([name, *map(_side_by_side, scores)], style)
            for name, scores, style in _parts(test, relations)
        ]
    if len(rows) > 1:
        _print_table(titles, rows, labels=1)


def _side_by_side(score: Score) -> str:
    """The star goes with the figure whose difference it judges."""
    coverage = f"({score.coverage:4.0%})"
    if score.common_score is None:
        return f"{_number(score.score)}{_star(score)} {coverage}"
    return f"{_number(score.score)} {coverage} {_number(score.common_score):>8}{_star(score)}"


def _parts(test: Sequence[Result], relations: bool) -> Iterator[tuple[str, list[Score], str]]:
    for name in test[0].relations if relations else ():
        yield name, [result.relations[name] for result in test], ""
    for name in test[0].groups:
        yield f"All {name}", [result.groups[name] for result in test], "bold"


def _print_totals(tests: Sequence[Sequence[Result]]) -> None:
    several = len(tests[0]) > 1
    rows: list[_Row] = []
    for test in tests:
        for result in test:
            first = result is test[0]
            cells = [result.benchmark, result.method] if first else ["", ""]
            percent = result.correct is not None
            cells += [result.vectors] * several + _cells(result) + [f"{result.words:,}"]
            if result.common_score is not None:
                cells.append(_number(result.common_score, percent))
            if result.difference:
                change = _number(result.difference.score, percent, "+") + _star(result)
                cells += [change, _interval(result.difference, percent)]
            rows.append((cells, ""))
    titles = ["benchmark", "method", *["vectors"] * several, *_SCORE_TITLES, "words"]
    titles += ["in common"] * (tests[0][0].common_score is not None)
    _print_table(titles + ["difference", "95% interval"] * several, rows, labels=2 + several)


def _cells(score: Score) -> list[str]:
    percent = score.correct is not None
    return [
        _number(score.score, percent),
        _interval(score, percent),
        f"{score.coverage:.1%}",
        _number(score.answerable_score, percent),
    ]


def _number(value: float, percent: bool = True, sign: str = "") -> str:
    if math.isnan(value):
        return "-"
    return f"{100 * value:{sign}.1f}" if percent else f"{value:{sign}.3f}"


def _interval(estimate: Estimate, percent: bool) -> str:
    if math.isnan(estimate.low):
        return "-"
    return f"{_number(estimate.low, percent)} to {_number(estimate.high, percent)}"


def _star(score: Score) -> str:
    return "*" if score.difference and score.difference.low * score.difference.high > 0 else " "


def _print_table(titles: Sequence[str], rows: Sequence[_Row], labels: int) -> None:
    """The first `labels` columns are text. No cell is ever cut short."""
    table = Table(box=None, pad_edge=False, header_style="bold underline")
    for column, title in enumerate(titles):
        table.add_column(Text(title), justify="left" if column < labels else "right")
    for cells, style in rows:
        table.add_row(*map(Text, cells), style=style)
    Console(width=10_000).print(table, "")
