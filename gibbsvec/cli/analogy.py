"""gibbsvec analogy"""

from gibbsvec.cli.neighbours import MayGuess, Top, Vectors, as_terms, print_neighbours


def analogy(
    vectors: Vectors, a: str, b: str, c: str, top: Top = 10, guess: MayGuess = False
) -> None:
    """A is to B as C is to what?

    \b
    gibbsvec analogy model man king woman
    """
    from gibbsvec.vectors.loading import load

    embedding = load(vectors)
    a, b, c = as_terms(embedding, (a, b, c), guess)
    print_neighbours(embedding.analogy(a, b, c, top))
