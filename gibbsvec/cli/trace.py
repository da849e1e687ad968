"""gibbsvec trace"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gibbsvec.cli.encode import MetadataOption
from gibbsvec.cli.resampling import (
    AsJson,
    ByOption,
    OneCorpus,
    PlotOption,
    print_json,
    print_line,
    print_passages,
    with_study_settings,
)
from gibbsvec.cli.train import BaseOption, chosen_options
from gibbsvec.embed.studies.settings import TraceSettings
from gibbsvec.io.files import Location

if TYPE_CHECKING:
    from gibbsvec.embed.studies.trace.points import Point
    from gibbsvec.embed.studies.trace.results import Trace


@with_study_settings(TraceSettings)
def trace(
    context: typer.Context,
    corpus: OneCorpus,
    words: Annotated[
        list[str],
        typer.Argument(help="Words to follow. Words joined by commas stand for one concept."),
    ],
    by: ByOption,
    base: BaseOption = None,
    metadata: MetadataOption = None,
    plot: PlotOption = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the numbers: CSV or Parquet.")
    ] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Follow words across years or groups: their neighbours, and how near they are to others.

    \b
    gibbsvec trace speeches.parquet energy --by year --near oil --near zeal --fixed --plot e.pdf
    gibbsvec trace speeches.parquet tax,taxes --by party --axis cut,lower:raise,increase
    """
    from gibbsvec.embed.studies.trace.following import trace
    from gibbsvec.embed.studies.trace.results import check_table_path
    from gibbsvec.io.figures import check_figure_path

    if plot:
        check_figure_path(plot)
    if output:
        check_table_path(output)
    result = trace(
        Location(corpus),
        words,
        by,
        base=base,
        metadata=metadata,
        **chosen_options(context, options),
    )
    if as_json:
        print_json(result.to_list())
    else:
        _print_trace(result)
    if output:
        result.save(output)
    if plot:
        result.plot(plot)


def _print_trace(result: "Trace") -> None:
    width, described = max(map(len, [result.column, *result.slices])), set()
    for points in result.series:
        if points[0].word not in described:
            described.add(points[0].word)
            _print_uses(points, result.column, width)
        _print_measure(points, result.column, width)
    if any(point.value is None and _lacks_only_others(point) for point in result):
        print("Where only the other words are too rare, --fixed holds them at their usual place.")
    if any(point.value is not None and point.too_rare for point in result):
        print(
            "A list's member that is too rare takes its vector from all slices, if they give one."
        )
    print_line(
        "Intervals are for another sample of the same size. "
        f"{result.blocks:,} {result.unit} count as independent."
    )
    if result.smooth is not None:
        within = f"{result.smooth:g}{' days' * result.is_dates}"
        print(f"Values are smoothed with a width of {within}. Counts are of the uses that near.")


def _print_uses(points: "list[Point]", column: str, width: int) -> None:
    if not any(point.neighbours or point.passages for point in points):
        return
    print_line(f"{points[0].word}:")
    print_line(f"  {column:<{width}}  {'count':>7}  neighbours")
    for point in points:
        near = ", ".join(point.neighbours) or "(too rare)" * (point.value is None)
        print_line(f"  {point.slice:<{width}}  {point.count:7,}  {near}")
        print_passages(point.passages, 4)
    print()


def _print_measure(points: "list[Point]", column: str, width: int) -> None:
    from gibbsvec.embed.studies.trace.points import measure_name, subject

    print_line(f"{subject(points[0])}: {measure_name(points[0])}")
    print_line(f"  {column:<{width}}  {'value':>6}  {'90% interval':>14}")
    everywhere = dict(set.intersection(*(set(point.too_rare.items()) for point in points)))
    if all(point.value is None for point in points):
        everywhere = {}
    for point in points:
        rare = _listed(
            {word: why for word, why in point.too_rare.items() if word not in everywhere}
        )
        line = f"too rare: {rare}" if rare else "too little in common to measure"
        if point.value is not None:
            line = f"{point.value:6.2f}  {point.low:5.2f} to {point.high:5.2f}"
            line += "" if point.weat_p is None else f"  p = {point.weat_p:.2g}"
            line += f"  too rare: {rare}" * bool(rare)
        print_line(f"  {point.slice:<{width}}  {line}")
    if everywhere:
        print_line(f"  Too rare in every slice: {_listed(dict(sorted(everywhere.items())))}.")
    if (p := points[0].p) is not None:
        print(f"  The slices {'differ' if p < 0.05 else 'do not clearly differ'}: p = {p:.2g}.")
    print()


def _lacks_only_others(point: "Point") -> bool:
    own = point.word.casefold().replace(":", ",").split(",")
    return bool(point.too_rare) and not any(word.casefold() in own for word in point.too_rare)


def _listed(reasons: dict[str, str]) -> str:
    return "; ".join(f"{word} ({why})" for word, why in reasons.items())
