"""gibbsvec similar"""

from gibbsvec.cli.neighbours import Top, Vectors, print_neighbours


def similar(vectors: Vectors, word: str, top: Top = 10) -> None:
    """List the words nearest to a word, with their cosines.

    \b
    gibbsvec similar model river
    """
    from gibbsvec.vectors.loading import load

    print_neighbours(load(vectors).similar(word, top))
