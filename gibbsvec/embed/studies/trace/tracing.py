"""Each measure of each chosen word, slice by slice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.studies.slicing.blocks import Blocks
from gibbsvec.embed.studies.slicing.sliced import SlicedStudy
from gibbsvec.embed.studies.trace.concepts import Concept
from gibbsvec.embed.studies.trace.measures import Estimate, cosine, weat
from gibbsvec.embed.studies.trace.points import ITSELF, WEAT
from gibbsvec.embed.studies.trace.products import FEWEST_FOLDS, Folded, WordFolds
from gibbsvec.vectors.lengths import unit_rows


@dataclass(frozen=True)
class Question:
    """One measure, to be taken in every slice."""

    measure: str
    words: tuple[Concept, ...]  # one, or two for WEAT
    against: tuple[Concept, ...]  # one for NEAR, none for ITSELF, or else an axis's ends


@dataclass(frozen=True)
class Answer:
    """A question in one slice. It has no estimate if one of its lists is too rare there."""

    estimate: Estimate | None
    too_rare: dict[str, str]  # each such word, and why


class Tracer:
    """The words of some questions, in each slice.

    A member of a list that is too rare in a slice stands there where all the slices together put
    it. Leaving it out would change the list, and so pass a change of frequency for one of use.
    """

    def __init__(self, sliced: SlicedStudy, blocks: Blocks, questions: Sequence[Question]) -> None:
        concepts = [it for question in questions for it in (*question.words, *question.against)]
        rows = np.unique([row for concept in concepts for row in concept.rows])
        self._sliced, self._blocks, self._questions = sliced, blocks, questions
        self._folds, self._weights = WordFolds(sliced, blocks, rows), sliced.slices.weights()
        self._counts = sliced.counts[rows].T
        self._spread = np.array([self._folds.spread(reach) for reach in sliced.slices.reach()])
        self._is_common = sliced.is_common[rows].T & (self._spread >= FEWEST_FOLDS)

        # What is the same in every slice: each word over all of them, and then a base's words.
        self._fixed = self._folds.weighted(np.ones(len(self._weights)))
        self._can_stand_in = _has_length(self._fixed)
        self._base_rows = sorted({row for concept in concepts for row in concept.base_rows})
        if base := sliced.study.base:
            vectors = unit_rows(base.embedding.vectors[self._base_rows])
            self._fixed += Folded.exact(vectors, self._folds.n_folds)

    def answers(self) -> Iterator[list[Answer]]:
        """For each slice, an answer to each question."""
        firsts: dict[Concept, Folded] = {}
        for part, weights in enumerate(self._weights):
            own = self._folds.weighted(weights)
            words, is_own = own + self._fixed, self._is_common[part] & _has_length(own)
            answers = []
            for question in self._questions:
                concepts = (*question.words, *question.against)
                lists, estimate = [self._members(it, is_own) for it in concepts], None
                if all(map(len, lists)):
                    chosen = [words[members] for members in lists]
                    if question.measure == ITSELF:
                        chosen.append(firsts.setdefault(concepts[0], chosen[0]))
                    estimate = self._measure(question.measure, chosen)
                is_sound = estimate is not None and np.isfinite(estimate.values).all()
                too_rare = {
                    w: why for it in concepts for w, why in self._too_rare(it, part, is_own)
                }
                answers.append(Answer(estimate if is_sound else None, too_rare))
            yield answers

    def directions(self, concept: Concept) -> np.ndarray:
        """Its unit vector in each slice, or zero where it is too rare to have neighbours."""
        places = self._folds.rows.searchsorted(concept.rows)
        found = np.zeros((len(self._weights), self._fixed.vectors.shape[2]), np.float32)
        for part, weights in enumerate(self._weights):
            if len(own := places[self._counts[part, places] >= self._sliced.min_count]):
                found[part] = self._folds.weighted(weights)[own].means().sum(axis=0)
        return unit_rows(found)

    def _members(self, concept: Concept, is_own: np.ndarray) -> list[int]:
        """Its places among a slice's own words and then the fixed ones. None, if it is too rare."""
        places, n_words = self._folds.rows.searchsorted(concept.rows), len(is_own)
        is_moving = is_own[places] & (not concept.is_fixed)
        if not (concept.is_fixed or is_moving.any()):
            return []
        standing = n_words + places[~is_moving & self._can_stand_in[places]]
        based = 2 * n_words + np.searchsorted(self._base_rows, concept.base_rows)
        return [*places[is_moving], *standing, *based]

    def _measure(self, measure: str, lists: list[Folded]) -> Estimate:
        products, sizes = sum(lists[1:], lists[0]).products(), [len(it.vectors) for it in lists]
        members = np.repeat(np.eye(len(lists)), sizes, axis=1)
        if measure == WEAT:
            return weat(products, [*map(np.flatnonzero, members)], self._sliced.study.settings.seed)
        word, first, *second = members / members.sum(axis=1, keepdims=True)
        return cosine(products, word, first - sum(second))

    def _too_rare(
        self, concept: Concept, part: int, is_own: np.ndarray
    ) -> Iterator[tuple[str, str]]:
        yield from ((word, "not in the vocabulary") for word in concept.unknown)
        for row, place in zip(
            concept.rows, self._folds.rows.searchsorted(concept.rows), strict=True
        ):
            word = self._sliced.study.known.words[row]
            count, spread = int(self._counts[part, place]), self._spread[part, place]
            uses = f"{count:,} use{'s' * (count != 1)}"
            if self._can_stand_in[place] if concept.is_fixed else is_own[place]:
                continue
            if concept.is_fixed:
                yield word, "even in all the slices together"
            elif count < self._sliced.min_count:
                yield word, uses
            elif spread < FEWEST_FOLDS:
                yield word, f"{uses} in only {spread} of the {self._blocks.kind}"
            else:
                yield word, f"{uses} with too little in common"


def _has_length(words: Folded) -> np.ndarray:
    """Whether each word's folds agree on a direction, whichever of them is left out."""
    has_folds = np.count_nonzero(words.fractions, axis=1) >= FEWEST_FOLDS
    agree = [(words[[at]].products() > 0).all() for at in range(len(has_folds))]
    return has_folds & agree
