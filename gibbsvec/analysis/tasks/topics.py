"""A generated task that needs no download: which topic is a word about?

A speaker picks a topic, then one of its words by Zipf's law. Words such as "court" and "cell"
belong to several topics, which no decoder of the word alone can tell apart. The rarest words are
often missing from training, so only features that know their kin get them right.
"""

import numpy as np
import pyarrow as pa

from gibbsvec.analysis.ceilings.settings import ColumnSettings
from gibbsvec.analysis.tasks.task import Dataset

ROWS = 2000
_WORDS = {
    "law": """court case law party right charge order act bar justice judge trial legal rights
        crime constitution criminal property amendment evidence prison supreme appeal police laws
        sentence authority jury statute contract murder federal legislation courts citizens
        punishment lawyer arrested guilty liberty attorney testimony ruling convicted""",
    "sport": """record court field match game club team score player season ball league
        championship tennis players tournament won final cup football olympic games title coach
        victory round race baseball defeated champion teams medal stadium competition athletes
        playing winning sports professional opponent goal basketball soccer runner""",
    "music": """record score band key note bar scale album song music piano opera composer songs
        orchestra concert jazz musical singer guitar symphony dance performance instruments rock
        sound recorded composed melody violin choir rhythm performed musicians recording theme
        ballet folk harmony audience lyrics tune drums chorus""",
    "biology": """cell body culture order species family plant blood animals protein genetic
        organisms tissue brain disease bacteria evolution cells genes skin mammals eggs organs
        plants acid insects birds larvae fish muscle membrane genus predators reproduction diet
        frogs algae bone nervous enzyme habitat infection fossil prey""",
    "physics": """field charge force mass cell power body energy current particle atom light
        electron wave scale temperature radiation quantum nuclear gravity magnetic velocity atoms
        heat pressure orbit electric motion relativity particles speed frequency density electrons
        nucleus spectrum momentum thermal voltage gas solar laser friction photon""",
    "war": """force charge field party war army battle order troops military soldiers attack
        forces general enemy weapons navy invasion siege command fleet campaign infantry cavalry
        artillery captured fought defeat commander armies surrender fighting allied combat killed
        officers rebels aircraft guns retreat wounded regiment assault garrison""",
    "religion": """mass order church service god faith body temple religious christian prayer
        bishop holy bible worship priest sacred divine catholic jesus gods spirit saint theology
        islam belief soul monks prophet doctrine ritual pope christianity heaven spiritual muslim
        testament clergy scripture jewish orthodox sin gospel mosque""",
    "economy": """bank note market interest capital plant service trade money price economy tax
        industry income company growth economic oil exports labor investment production business
        goods currency financial debt workers prices billion agriculture employment companies
        wages inflation profit wealth budget imports sector revenue banking demand loans""",
}


def load() -> Dataset:
    random = np.random.default_rng(0)
    rows = []
    for topic in random.choice(list(_WORDS), ROWS):
        words = _WORDS[topic].split()
        weights = 1 / np.arange(2, len(words) + 2) ** 1.3
        word, nearby = random.choice(words, 2, replace=False, p=weights / weights.sum())
        rows.append({"utterance": str(word), "meaning": str(topic), "context": str(nearby)})
    return Dataset(
        "topics",
        pa.Table.from_pylist(rows),
        ColumnSettings(context="context", sampled="rows"),
        "Generated data: a word about one of eight topics, some words belonging to several. The "
        "meaning is the topic, and the context another word about it.",
    )
