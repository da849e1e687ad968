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


class Frame(NamedTuple):
    """What is written around each text."""

    before: str = ""
    after: str = ""
    is_chat: bool = False  # so it spells special tokens out
    adds_tokens: bool = True  # the tokenizer adds its own, such as BOS


class _Located(NamedTuple):
    ids: list[int]
    own: tuple[int, int]  # the text's tokens, without those that a tokenizer or frame adds
    marked: tuple[int, int]


def tokenize(
    texts: Sequence[str],
    spans: Any,
    tokenizer: Any,
    poolings: Sequence[str],
    *,
    frame: Frame,
    max_tokens: int,
    truncate: bool,
) -> list[Tokens]:
    """Tokenize as the model expects. `spans` is None, or each text's marked (start, end)."""
    located = _locate(texts, spans, tokenizer, frame)
    for row in too_long(texts, [len(text.ids) for text in located], max_tokens, truncate):
        located[row] = _cut(located[row], max_tokens)
    return [
        Tokens(tuple(text.ids), tuple(_pooled(text, name) for name in poolings)) for text in located
    ]


def too_long(texts: Sequence[str], lengths: Sequence[int], limit: int, truncate: bool) -> list[int]:
    """The rows of texts with over `limit` tokens. They are refused unless `truncate`."""
    rows = [row for row, length in enumerate(lengths) if length > limit]
    if rows:
        problem = (
            f"{len(rows):,} of {len(texts):,} texts are longer than the model's {limit} "
            f"tokens ({texts[rows[0]][:40]!r}... has {lengths[rows[0]]:,})"
        )
        if not truncate:
            raise InputError(f"{problem}; shorten them, or add --truncate")
        logger.warning("%s; cutting them", problem)
    return rows


def render_frame(tokenizer: Any, template: str, *, has_processor: bool) -> Frame:
    """What a chat template writes before and after a user's message.

    As in transformers, a tokenizer adds nothing to that, and a processor adds the tokenizer's
    special tokens unless it begins with BOS.
    """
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
            has_bos = bool(tokenizer.bos_token) and before.startswith(tokenizer.bos_token)
            return Frame(before, after, is_chat=True, adds_tokens=has_processor and not has_bos)
    raise InputError("this model's chat template does not show a user's text")


def _pooled(text: _Located, pooling: str) -> tuple[int, int]:
    start, end = text.marked if pooling == "span" else text.own
    return (max(start, end - 1) if pooling == "last" else start), end


def _locate(texts: Sequence[str], spans: Any, tokenizer: Any, frame: Frame) -> list[_Located]:
    if not tokenizer.is_fast:
        raise InputError("this model's tokenizer gives no character offsets, which pooling needs")
    encoded = tokenizer(
        [frame.before + text + frame.after for text in texts],
        add_special_tokens=frame.adds_tokens,
        split_special_tokens=not frame.is_chat,  # so that "<s>" in a text stays text
        return_offsets_mapping=True,
        return_attention_mask=False,
        verbose=False,
    )
    located, shift = [], len(frame.before)
    for row, offsets in enumerate(encoded["offset_mapping"]):
        whole = (0, len(texts[row]))
        own, marked = (
            _tokens_within(offsets, shift + start, shift + end)
            for start, end in (whole, whole if spans is None else spans[row])
        )
        located.append(_Located(encoded["input_ids"][row], own, marked))
    return located


def _tokens_within(offsets: list[tuple[int, int]], start: int, end: int) -> tuple[int, int]:
    """The tokens that overlap these characters. Added tokens, at (0, 0), overlap none."""
    within = [place for place, (left, right) in enumerate(offsets) if left < end and right > start]
    return (within[0], within[-1] + 1) if within else (0, 0)


def _cut(text: _Located, max_tokens: int) -> _Located:
    """Drop the text's first tokens up to its mark, then its last. Added tokens all stay."""
    start, end = text.own
    excess = len(text.ids) - max_tokens
    if excess >= end - start:
        raise InputError(f"the prompt or chat template alone fills the model's {max_tokens} tokens")
    after_mark = end - text.marked[1]
    front = min(excess, max(text.marked[0] - start, excess - after_mark))
    ids = text.ids[:start] + text.ids[start + front : end - (excess - front)] + text.ids[end:]
    marked = (max(start, text.marked[0] - front), max(start, text.marked[1] - front))
    return _Located(ids, (start, end - excess), marked)
