"""Chosen words across the values of a column: their neighbours, and how near they are to others."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gibbsvec.embed.studies.passages.quoting import Passage
from gibbsvec.embed.studies.passages.search import Search, find_passages
from gibbsvec.embed.studies.reweighting.study import Study, open_study
from gibbsvec.embed.studies.settings import TraceSettings
from gibbsvec.embed.studies.slicing.blocks import Blocks, find_blocks
from gibbsvec.embed.studies.slicing.sliced import SlicedStudy
from gibbsvec.embed.studies.trace.concepts import Concept, as_list, find_concept, poles
from gibbsvec.embed.studies.trace.measures import difference_p
from gibbsvec.embed.studies.trace.points import AXIS, ITSELF, NEAR, WEAT, Point
from gibbsvec.embed.studies.trace.results import Trace
from gibbsvec.embed.studies.trace.tracing import Answer, Question, Tracer
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.files.trust import takes_trust_pickle
from gibbsvec.vectors.loading import Vectors

Uses = dict[Concept, list[tuple[list[str], list[Passage]]]]
"""For each word and slice, its neighbours and passages."""


@takes_trust_pickle
def trace(
    corpus: Any,
    words: str | Sequence[str | Sequence[str]],
    by: str,
    *,
    base: Vectors = None,
    tokenizer: Any = None,
    metadata: Any = None,
    **options: Any,
) -> Trace:
    """Follow each of `words` across the slices of `corpus` by the column `by`.

    One of `words` may itself be a list that stands for a concept. `base` and `metadata` are as for
    `train`. `options` are the fields of `TraceSettings`, such as `near` and `axis`, and `train`'s.

    >>> import pyarrow as pa
    >>> rest = "A rat eats. My pad clicks. Our sun shines. One bell rings. "
    >>> texts = [rest + "A mouse eats.", rest + "My mouse clicks."] * 30
    >>> table = pa.table({"text": texts, "year": [1950, 2000] * 30})
    >>> found = trace(table, "mouse", "year", near="rat")
    >>> [(point.slice, point.neighbours[0], point.value > 0.5) for point in found]
    [('1950', 'rat', True), ('2000', 'pad', False)]
    """
    if not (words := as_list(words)):
        raise InputError("trace needs at least one word")
    axes = [poles(axis) for axis in as_list(options.get("axis"))]
    if options.get("weat") and not (len(words) == 2 and axes):
        raise InputError(
            "--weat compares two lists of words along an --axis, as in: "
            "career,salary home,family --axis he,man:she,woman --weat"
        )
    reading = {"by": by, "base": base, "tokenizer": tokenizer, "metadata": metadata}
    with open_study(corpus, TraceSettings, options, **reading) as (study, settings):
        sliced = SlicedStudy(study, by, settings, smooth=settings.smooth or True)
        blocks = find_blocks(sliced, settings)
        concepts = list(dict.fromkeys(find_concept(study, word) for word in words))
        questions = _questions(study, concepts, axes, settings)
        tracer = Tracer(sliced, blocks, questions)
        uses = _describe_uses(sliced, blocks, tracer, concepts, settings)
        by_question = zip(questions, zip(*tracer.answers(), strict=True), strict=True)
        series = [_points(sliced, question, answers, uses) for question, answers in by_question]

    slices = sliced.slices
    return Trace(
        column=by,
        slices=sliced.tokens(),
        positions=None if slices.positions is None else slices.positions.tolist(),
        is_dates=bool(slices.scale and slices.scale.is_dates),
        smooth=slices.width,
        blocks=blocks.count,
        unit=blocks.kind,
        block=blocks.column,
        points=[point for in_slice in zip(*series, strict=True) for point in in_slice],
    )


def _questions(
    study: Study, concepts: list[Concept], axes: list[tuple[Any, Any]], settings: TraceSettings
) -> list[Question]:
    is_fixed = study.base is not None if settings.fixed is None else settings.fixed
    others = [(NEAR, (find_concept(study, word, is_fixed),)) for word in as_list(settings.near)]
    ends = [tuple(find_concept(study, pole, is_fixed) for pole in axis) for axis in axes]
    for first, second in ends:
        if (first.rows, first.base_rows) == (second.rows, second.base_rows):
            raise InputError(f"both ends of --axis {first.label}:{second.label} are the same")
    measures = [*others, *((AXIS, axis) for axis in ends)] or [(ITSELF, ())]
    questions = [
        Question(name, (word,), against) for word in concepts for name, against in measures
    ]
    if not settings.weat:
        return questions
    if len(concepts) < 2 or min(len(concept.rows) for concept in concepts) < 2:
        raise InputError("--weat needs two different lists, each with at least two known words")
    return questions + [Question(WEAT, tuple(concepts), axis) for axis in ends]


def _describe_uses(
    sliced: SlicedStudy,
    blocks: Blocks,
    tracer: Tracer,
    concepts: list[Concept],
    settings: TraceSettings,
) -> Uses:
    directions = np.array([tracer.directions(concept) for concept in concepts])
    neighbours = sliced.neighbours(directions, [it.rows for it in concepts], settings.top)
    searches = [
        Search(concept.rows, direction, part)
        for concept, own in zip(concepts, directions, strict=True)
        for part, direction in enumerate(own)
    ]
    where = blocks.of_microstates, sliced.groups.of_microstates
    passages = iter(find_passages(sliced.study, searches, settings.passages, *where))
    return {
        concept: [(near, next(passages)) for near in own]
        for concept, own in zip(concepts, neighbours, strict=True)
    }


def _points(
    sliced: SlicedStudy, question: Question, answers: Sequence[Answer], uses: Uses
) -> list[Point]:
    names, points = sliced.slices.names, []
    known = {name: it.estimate for name, it in zip(names, answers, strict=True) if it.estimate}
    against = ":".join(concept.label for concept in question.against) or next(iter(known), "")
    counts = sliced.counts[[row for it in question.words for row in it.rows]].sum(axis=0)
    p, dim = difference_p(list(known.values())), sliced.study.space.model.dim
    for part, (name, answer) in enumerate(zip(names, answers, strict=True)):
        estimate = answer.estimate
        value, low, high, error = estimate.summary(dim) if estimate else [None] * 4
        neighbours, passages = (
            ([], []) if question.measure == WEAT else uses[question.words[0]][part]
        )
        points.append(
            Point(
                *(name, ":".join(it.label for it in question.words), question.measure, against),
                *(value, low, high, error, p, estimate.permutation_p if estimate else None),
                *(int(counts[part]), answer.too_rare, neighbours, passages),
            )
        )
    return points
