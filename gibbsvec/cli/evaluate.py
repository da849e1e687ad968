"""gibbsvec evaluate"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from gibbsvec.cli.options import with_settings
from gibbsvec.evaluate.settings import BENCHMARKS, METHODS, OTHER_LANGUAGES, EvaluationSettings
from gibbsvec.transformer.settings import WordSettings


@with_settings(EvaluationSettings, WordSettings)
def evaluate(
    vectors: Annotated[list[str], typer.Argument(help="Model folders, vector files or hf:MODEL.")],
    benchmark: Annotated[
        list[str] | None,
        typer.Option(
            "--benchmark",
            "-b",
            help=f"A path, PATH:COLUMNS, {', '.join(OTHER_LANGUAGES)}, or one of the default six: "
            f"{', '.join(BENCHMARKS)}. May be repeated.",
        ),
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            "-m",
            help=f"One of {', '.join(METHODS)}, or all; may be repeated. By default, {METHODS[0]}.",
        ),
    ] = None,
    relations: Annotated[
        bool, typer.Option("--relations/--no-relations", help="Show each relation in the table.")
    ] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    answers: Annotated[
        Path | None,
        typer.Option(help="Write each question's answer and rank to this Parquet file."),
    ] = None,
    heat_map: Annotated[
        Path | None, typer.Option(help="Draw each relation's scores in this PNG, SVG or PDF file.")
    ] = None,
    **options: Any,
) -> None:
    """Score vectors on analogy and similarity benchmarks.

    \b
    gibbsvec evaluate model
    gibbsvec evaluate model glove.txt -b bats -m lrcos --heat-map bats.png
    gibbsvec evaluate model hf:google-bert/bert-base-uncased -b simlex-999 --layers 0,4,12
    """
    from gibbsvec import evaluate as scoring
    from gibbsvec.io.figures import check_figure_path

    if answers:
        from gibbsvec.evaluate.answers import check_answers_path

        check_answers_path(answers)
    if heat_map:
        check_figure_path(heat_map)
    results = scoring.evaluate(
        vectors, benchmark or BENCHMARKS, method or METHODS[0], answers=bool(answers), **options
    )
    if as_json:
        print(json.dumps([result.to_dict() for result in results], indent=2))
    else:
        from gibbsvec.cli.score_tables import print_results

        print_results(results, relations=relations)
    if answers:
        scoring.write_answers(results, answers)
    if heat_map:
        scoring.heat_map(results, heat_map)
