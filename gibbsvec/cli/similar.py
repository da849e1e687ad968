"""gibbsvec similar"""

from typing import Annotated

import typer

from gibbsvec.cli.neighbours import MayGuess, Top, Vectors, as_terms, print_neighbours


def similar(
    vectors: Vectors,
    words: Annotated[list[str], typer.Argument(help="One word, or several to add up.")],
    minus: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="A word to subtract; may be repeated.")
    ] = None,
    top: Top = 10,
    guess: MayGuess = False,
) -> None:
    """List the words nearest to one or more words, with their cosines.

    \b
    gibbsvec similar model river
    gibbsvec similar model king woman --minus man
    """
    from gibbsvec.vectors.loading import load

    embedding = load(vectors)
    added, subtracted = (as_terms(embedding, some, guess) for some in (words, minus or ()))
    print_neighbours(embedding.similar(added, top, minus=subtracted))
