"""gibbsvec demo"""

from pathlib import Path
from typing import Annotated

import typer


def demo(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Folder for the model and the report.")
    ] = Path("demo-output"),
) -> None:
    """Train, evaluate and compare on a small sample of Wikipedia, with no download.

    \b
    gibbsvec demo -o demo-output
    """
    from gibbsvec.analysis.demo import run_demo
    from gibbsvec.cli.score_tables import print_results

    result = run_demo(output)
    embedding = result.embedding
    print(f"Trained {len(embedding):,} words on only {embedding.settings['tokens']:,} tokens.")
    for word in ("war", "energy", "philosophy"):
        print(f"  {word}: {', '.join(near for near, _ in embedding.similar(word, 6))}")
    print_results(result.scores)
    print(result.comparison)
    print(f"The report is {result.comparison.report}")
