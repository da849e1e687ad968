"""Names of families that fit in a table or a legend."""

import re
from collections import Counter
from collections.abc import Mapping

from gibbsvec.analysis.featurizers.protocol import Featurizer


def short_names(families: Mapping[str, Featurizer]) -> dict[str, str]:
    """The last part of each model's id or path, with as much before it as tells it from the rest.

    A name that the user gave is kept whole.
    """
    parts = {
        name: re.split(r"[/\\]+", re.sub("(?i)^(hf|features):", "", name).rstrip("/\\"))
        for name, featurizer in families.items()
        if _is_spec(name, featurizer)
    }
    names = {name: name for name in families}
    for kept in range(max(map(len, parts.values()), default=0), 0, -1):
        shorter = names | {name: "/".join(own[-kept:]) for name, own in parts.items()}
        uses = Counter(shorter.values())
        names |= {name: short for name, short in shorter.items() if uses[short] == 1}
    return names


def _is_spec(name: str, featurizer: Featurizer) -> bool:
    """Whether `make_families` took the name from a SPEC, for one of gibbsvec's own featurizers."""
    own = type(featurizer).__module__.startswith("gibbsvec.")
    return own and name.startswith(featurizer.name)
