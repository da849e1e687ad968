"""Texts as token ids, with the tokens that each pooling takes."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)

_PLACEHOLDER = "\ue000"  # a private-use character, which no template holds


class Tokens(NamedTuple):
    """One text's ids, and for each pooling the (start, end) of the tokens that it averages."""

    ids: tuple[int, ...]
    pooled: tuple[tuple[int, int], ...]


class _Located(NamedTuple):
    ids: list[int]
    own: tuple[int, int]  # the text's tokens, without those that a tokenizer or template adds
    marked: tuple[int, int]


def tokenize(
    texts: Sequence[str],
    spans: Any,
    tokenizer: Any,
    poolings: Sequence[str],
    *,
    template: str | None,
    max_tokens: int,
    truncate: bool,
) -> list[Tokens]:
    """Tokenize as the model expects. Text past `max_tokens` is refused unless `truncate`."""
    located = _locate(texts, spans, tokenizer, template)
    too_long = [row for row, text in enumerate(located) if len(text.ids) > max_tokens]
    if too_long:
        first = too_long[0]
        problem = (
            f"{len(too_long):,} of {len(located):,} texts are longer than the model's {max_tokens} "
            f"tokens ({texts[first][:40]!r}... has {len(located[first].ids):,})"
        )
        if not truncate:
            raise InputError(f"{problem}; shorten them, or add --truncate to keep their ends")
        logger.warning("%s; cutting them", problem)
        for row in too_long:
            located[row] = _cut(located[row], max_tokens)
    return [
        Tokens(tuple(text.ids), tuple(_pooled(text, name) for name in poolings)) for text in located
    ]


def _pooled(text: _Located, pooling: str) -> tuple[int, int]:
    start, end = text.marked if pooling == "span" else text.own
    return (max(start, end - 1) if pooling == "last" else start), end


def _locate(
    texts: Sequence[str], spans: Any, tokenizer: Any, template: str | None
) -> list[_Located]:
    before, after = _chat_frame(tokenizer, template) if template else ("", "")
    encoded = tokenizer(
        [before + text + after for text in texts],
        add_special_tokens=not template,  # a template writes its own
        split_special_tokens=not template,  # so that "<s>" in a text stays text
        return_offsets_mapping=True,
        return_attention_mask=False,
        verbose=False,
    )
    if "offset_mapping" not in encoded:
        raise InputError("this model's tokenizer gives no character offsets, which pooling needs")
    located = []
    for row, offsets in enumerate(encoded["offset_mapping"]):
        whole = (0, len(texts[row]))
        own, marked = (
            _tokens_within(offsets, len(before) + start, len(before) + end)
            for start, end in (whole, whole if spans is None else spans[row])
        )
        located.append(_Located(encoded["input_ids"][row], own, marked))
    return located


def _chat_frame(tokenizer: Any, template: str) -> tuple[str, str]:
    """What the template writes before and after a user's message."""
    # Templates of VLMs take a list of parts, and those of text models a string.
    for content in (_PLACEHOLDER, [{"type": "text", "text": _PLACEHOLDER}]):
        chat = tokenizer.apply_chat_template(
            [{"role": "user", "content": content}],
            chat_template=template,
            tokenize=False,
            add_generation_prompt=True,
        )
        before, found, after = chat.partition(_PLACEHOLDER)
        if found:
            return before, after
    raise InputError("this model's chat template does not show a user's text")


def _tokens_within(offsets: list[tuple[int, int]], start: int, end: int) -> tuple[int, int]:
    """The tokens that overlap these characters. Added tokens, at (0, 0), overlap none."""
    within = [place for place, (left, right) in enumerate(offsets) if left < end and right > start]
    return (within[0], within[-1] + 1) if within else (0, 0)


def _cut(text: _Located, max_tokens: int) -> _Located:
    """Drop the text's first tokens up to its mark, then its last. Added tokens all stay."""
    start, end = text.own
    excess = len(text.ids) - max_tokens
    if excess >= end - start:
        raise InputError(f"the chat template alone fills the model's {max_tokens} tokens")
    after_mark = end - text.marked[1]
    front = min(excess, max(text.marked[0] - start, excess - after_mark))
    ids = text.ids[:start] + text.ids[start + front : end - (excess - front)] + text.ids[end:]
    marked = (max(start, text.marked[0] - front), max(start, text.marked[1] - front))
    return _Located(ids, (start, end - excess), marked)
