"""Analogy benchmarks solved by several methods, in one sweep of the vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gibbsvec.evaluate.benchmarks.kinds import Analogies
from gibbsvec.evaluate.lexicon import Lexicon
from gibbsvec.evaluate.settings import EvaluationSettings
from gibbsvec.evaluate.solve.kernels import Questions, exact_score, set_bars
from gibbsvec.evaluate.solve.methods import Posed, pose
from gibbsvec.evaluate.solve.search import search
from gibbsvec.runtime.threads import available_cores

_GENSIM_LOOKS_AT = 5


@dataclass(frozen=True)
class Solved:
    """The outcome of each question of one benchmark under one method."""

    examples: np.ndarray  # a pair, counted through all the relations, or NO_EXAMPLE
    queries: np.ndarray
    answerable: np.ndarray  # its words are known, and so is a right answer
    ranks: np.ndarray  # 1 if it was answered right, 0 if no right answer could be given
    given: np.ndarray  # the row of the word given, or -1


def solve(
    jobs: Sequence[tuple[Analogies, str]],
    lexicon: Lexicon,
    settings: EvaluationSettings,
    *,
    in_full: bool,
) -> list[Solved]:
    """Solve each (benchmark, method). Wrong answers and their ranks are exact only `in_full`."""
    posed = [pose(method, benchmark, lexicon, settings.seed) for benchmark, method in jobs]
    probes = np.concatenate([lexicon.units, *(one.probes for one in posed)])
    offsets = np.cumsum([0, *(len(one.probes) for one in posed)])
    prepared = [
        _prepare(benchmark, one, int(offset), probes, lexicon)
        for (benchmark, _), one, offset in zip(jobs, posed, offsets, strict=False)
    ]
    questions = Questions(*map(np.concatenate, zip(*(part for part, _ in prepared), strict=True)))
    threads = settings.threads or available_cores()
    found = search(questions, probes, lexicon, threads, in_full=in_full)
    if settings.gensim_rules:
        _give_up_as_gensim_does(questions, probes, lexicon, found.ranks)
    rows = np.append(lexicon.candidates.rows, -1)[found.leaders]

    solved, start = [], 0
    for one, (_, answerable) in zip(posed, prepared, strict=True):
        span = slice(start, start := start + int(one.askable.sum()))
        ranks, given = np.zeros(len(answerable), np.int64), np.full(len(answerable), -1)
        ranks[one.askable], given[one.askable] = found.ranks[span], rows[span]
        solved.append(Solved(one.examples, one.queries, answerable, ranks, given))
    return solved


def _prepare(
    benchmark: Analogies, posed: Posed, offset: int, probes: np.ndarray, lexicon: Lexicon
) -> tuple[Questions, np.ndarray]:
    """The askable questions with the score to beat, and which of all questions are answerable."""
    lexemes = lexicon.lexemes.tolist()
    options = [
        sorted({at for word in answers for at in lexicon.spellings[lexemes[lexicon.ids[word]]]})
        for relation in benchmark.relations
        for _, answers in relation.pairs
    ]
    starts = np.cumsum([0, *map(len, options)])
    right = np.array([candidate for option in options for candidate in option], np.int64)
    spans = np.column_stack([starts[posed.queries], starts[posed.queries + 1]])

    asked = np.flatnonzero(posed.askable)
    terms = np.ascontiguousarray(posed.terms[asked])
    terms[terms >= len(lexicon.units)] += offset
    questions = Questions(
        np.full(len(asked), posed.formula, np.uint8),
        terms,
        posed.shifts[asked],
        posed.bans[asked],
        answers=np.full(len(asked), -1, np.int64),
        bars=np.full(len(asked), -np.inf),
    )
    units = lexicon.candidates.units(right)
    set_bars(questions, probes, spans[asked], right, units, lexicon.candidate_lexemes[right])
    return questions, posed.askable & (spans[:, 0] < spans[:, 1])


def _give_up_as_gensim_does(
    questions: Questions, probes: np.ndarray, lexicon: Lexicon, ranks: np.ndarray
) -> None:
    """gensim looks at five words, among which it counts other spellings of the question's own."""
    for at in np.flatnonzero(ranks == 1):
        bans = {lexeme for lexeme in questions.bans[at].tolist() if lexeme >= 0}
        others = [candidate for lexeme in bans for candidate in lexicon.spellings[lexeme][1:]]
        if len(others) >= _GENSIM_LOOKS_AT:
            units = lexicon.candidates.units(np.array(others))
            above = sum(exact_score(questions, at, probes, u) > questions.bars[at] for u in units)
            if above >= _GENSIM_LOOKS_AT:
                ranks[at] += above
