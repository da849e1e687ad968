"""When and where the method's steps run: memory set aside, stages kept, and work done meanwhile."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial

from gibbsvec.embed.count.species import Species
from gibbsvec.embed.ensemble.weights import WeighedCorpus
from gibbsvec.embed.footprint import check_footprint, recipe_footprint
from gibbsvec.embed.letters.relatives import Relatives, find_relatives
from gibbsvec.embed.recipe import Recipe
from gibbsvec.embed.resuming import Stage, counting_stages, unsaved
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.execution.executor import Executor
from gibbsvec.io.digests import digest
from gibbsvec.runtime.threads import available_cores


class Schedule:
    """One run. After `plan`, each method makes room for a step and gives what it runs on."""

    def __init__(
        self,
        executor: Executor,
        stage: Stage = unsaved,
        *,
        will_reweight: bool = False,
        keeps_matrix: bool = False,
        held: int = 0,  # bytes that the caller holds throughout
    ) -> None:
        self.will_reweight, self.keeps_matrix = will_reweight, keeps_matrix
        self._executor, self._stage, self._held = executor, stage, held

    def plan(
        self,
        weighed: WeighedCorpus,
        words: list[str],
        species: Sequence[Species],
        settings: TrainSettings,
        recipe: Recipe,
    ) -> None:
        """Refuse a run that cannot fit in memory, and start what needs only the words."""
        executor, dim = self._executor, settings.dimensions(len(words))
        self._footprint = recipe_footprint(len(words), dim, species, "letters" in settings.species)
        check_footprint(self._footprint, len(words), dim, executor)
        how = [weighed.boundary, asdict(recipe), digest(weighed.vocabulary.words.letters)]
        self._stage = counting_stages(self._stage, weighed.corpus, settings, how, executor)
        self._relatives: Callable[[], Relatives] = partial(find_relatives, words)
        self._meanwhile = self._held
        if executor.threads > 1 and 0 < 20 * self._footprint.relatives < executor.budget:
            background = ThreadPoolExecutor(1)
            self._relatives = background.submit(self._relatives).result
            self._meanwhile += self._footprint.relatives
            background.shutdown(wait=False)

    def counting(self) -> tuple[Executor, Stage, bool]:
        """The executor, the stages to keep, and whether the corpus may be freed afterwards."""
        self._executor.reserve(self._footprint.counting + self._meanwhile)
        return self._executor, self._stage, not self.will_reweight

    def projecting(self) -> Executor:
        footprint = self._footprint
        self._executor.reserve(footprint.projecting + self._meanwhile, footprint.projecting_task)
        return self._executor

    def sharing_letters(self) -> tuple[Relatives, int]:
        """The pairs of related spellings, and the threads of this process to use."""
        self._executor.reserve(self._footprint.letters + self._held)
        return self._relatives(), min(self._executor.threads, available_cores())
