"""The vectors that new text is added to, and the options that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gibbsvec.corpus.settings import TextSettings
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import flag
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.loading import Vectors, load

_SPELLING = ("keep_case", "split_compounds", "pretokenized")  # what a word is
_COUNTING = ("species", "window", "subsample", "microstate", "unordered")


@dataclass(frozen=True)
class Base:
    """Anyone's vectors, and how the new words beside them are spelt."""

    embedding: Embedding
    keep_case: bool


def open_base(source: Vectors, options: Mapping[str, Any]) -> tuple[Base, dict[str, Any]]:
    """Load a base. Returns it, and the caller's `options` with what the base decides or suggests.

    An option that contradicts the base is refused, so give only those that the user chose.
    """
    embedding = load(source)
    if str(options.get("preset")).startswith("paper"):
        raise InputError(f"--preset {options['preset']} cannot add to a --base; drop one of them")
    if isinstance(limit := options.get("max_words"), int) and limit < len(embedding):
        raise InputError(
            f"--max-words {limit} is too few: all {len(embedding):,} words of the base are kept"
        )
    fixed: dict[str, Any] = {"dim": embedding.dim, **_spelling(embedding, options)}
    if embedding.text is not None:
        fixed["preset"] = "items" if embedding.text.ids else "default"
    for name, value in fixed.items():
        if options.get(name) not in (None, value):
            raise InputError(
                f"the base has {name}={value}, and so must what is added to it; drop {flag(name)}"
            )

    made_by = embedding.settings if embedding.settings.get("preset") in ("default", "items") else {}
    suggested = {name: made_by[name] for name in _COUNTING if name in made_by}
    options = {**suggested, **options, **fixed}
    base = Base(embedding, bool(options.get("keep_case")))
    if embedding.text is None:
        # Capitals stay until each word has been looked up as it is written.
        spelt = "\n".join(embedding.words)
        options["keep_case"] = base.keep_case or spelt != spelt.lower()
    else:
        added = TextSettings(stop_words=options.get("stop_words")).stop_words
        options["stop_words"] = [*embedding.text.stop_words, *added]
    return base, options


def check_splitting(text: TextSettings, base: Base) -> None:
    """Refuse text that came split or encoded in another way than the base's was."""
    if (own := base.embedding.text) is None:
        return
    if own.given_tokens and not (text.given_tokens or text.pretokenized):
        raise InputError(
            "the base was trained on tokens that gibbsvec did not make; give the same "
            "--tokenizer, lists of tokens, or --pretokenized text"
        )
    for name in ["keep_case"] if text.given_tokens or own.given_tokens else _SPELLING:
        if getattr(text, name) != getattr(own, name):
            raise InputError(
                f"the corpus was encoded with {name}={getattr(text, name)}, unlike the base's "
                "text; give the text itself"
            )


def _spelling(embedding: Embedding, options: Mapping[str, Any]) -> dict[str, bool]:
    """Outside vectors do not say how their text was split, and nor does text that came split."""
    if (text := embedding.text) is None:
        return {}
    is_split = text.given_tokens and options.get("pretokenized")
    return {name: getattr(text, name) for name in (["keep_case"] if is_split else _SPELLING)}
