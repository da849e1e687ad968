"""gibbsvec analogy"""

from gibbsvec.cli.neighbours import Top, Vectors, print_neighbours


def analogy(vectors: Vectors, a: str, b: str, c: str, top: Top = 10) -> None:
    """A is to B as C is to what?

    \b
    gibbsvec analogy model man king woman
    """
    from gibbsvec.vectors.loading import load

    print_neighbours(load(vectors).analogy(a, b, c, top))
