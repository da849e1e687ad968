"""A folder that model2vec and sentence-transformers load as a model of texts.

Both split a text with the folder's tokenizer, average its tokens' rows, and scale the result to
length 1. So a word's row is weighted and whitened as by the fixed pooling, and an unknown word's
row is zero.
"""

import json
import re
import unicodedata
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers

from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.files.entries import rows_per_batch

_UNKNOWN = "[UNK]"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTERS = rf"[\p{{L}}\p{{M}}\p{{N}}_&&[^{_UNSPACED}]]+"
_WORD = rf"[{_UNSPACED}]\p{{M}}*|{_LETTERS}(?:(?<=[\p{{L}}\p{{M}}])'(?=\p{{L}}){_LETTERS})*"
_MODULES = [
    {"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"},
    {
        "idx": 1,
        "name": "1",
        "path": "1_Normalize",
        "type": "sentence_transformers.models.Normalize",
    },
]


def write_model2vec(embedding: Embedding, folder: Path) -> None:
    normalizer = _normalizer(lower=all(word == word.lower() for word in embedding.words))
    rows: dict[str, int] = {}
    for row, word in enumerate(embedding.words):
        rows.setdefault(spelt := normalizer.normalize_str(word), row)
        if embedding.settings.get("phrases"):
            rows.setdefault(re.sub(r"(?<=[^_])_(?=[^_])", " ", spelt), row)
    rows.pop(_UNKNOWN, None)
    vectors = np.zeros((1 + len(rows), embedding.dim), np.float32)
    chosen = np.fromiter(rows.values(), np.int64)
    weights, whitening = embedding.weighting.weights, embedding.weighting.fixed
    for first in range(0, len(chosen), step := rows_per_batch(embedding.dim)):
        batch = chosen[first : first + step]
        whitened = embedding.vectors[batch] @ whitening
        vectors[1 + first : 1 + first + step] = whitened * weights[batch, None]
    is_split = bool(embedding.text and embedding.text.pretokenized)
    config = {"model_type": "model2vec", "hidden_dim": embedding.dim, "normalize": True}
    files = {
        "tokenizer.json": _tokenizer(list(rows), normalizer, is_split).to_str(),
        "config.json": json.dumps(config | {"max_length": None}, indent=2),
        "modules.json": json.dumps(_MODULES, indent=2),
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "model.safetensors").write_bytes(save({"embeddings": vectors}))


def _normalizer(*, lower: bool) -> normalizers.Normalizer:
    """A corpus's spelling, in the steps that a saved tokenizer can hold."""
    steps = [
        normalizers.Replace(Regex(r"[\s\u200b™℠]+"), " "),  # NFKC would join "TM" to a word
        normalizers.Replace(Regex(r"[\p{Cf}\ufe00-\ufe0f\u0640]"), ""),
        normalizers.NFKC(),
        normalizers.Replace(Regex("[’ʼ]"), "'"),
    ]
    if lower:  # as Python does it, which this library's step does not
        steps += [
            normalizers.Replace(Regex(r"(?<=\p{L})Σ(?!\p{L})"), "ς"),
            normalizers.Replace("İ", "i"),
            normalizers.Lowercase(),
        ]
    return normalizers.Sequence(steps)


def _tokenizer(words: list[str], normalizer: normalizers.Normalizer, is_split: bool) -> Tokenizer:
    """Words that punctuation would split, such as covid-19, are looked for before the others."""
    numbers = {word: number for number, word in enumerate([_UNKNOWN, *words])}
    tokenizer = Tokenizer(models.WordLevel(numbers, _UNKNOWN))
    tokenizer.normalizer = normalizer
    pattern = Regex(r"\S+" if is_split else _WORD)
    tokenizer.pre_tokenizer = splitter = pre_tokenizers.Split(pattern, "removed", invert=True)
    compounds = [
        word
        for word in words
        if [piece for piece, _ in splitter.pre_tokenize_str(word)] != [word]
        and any(sign.isalnum() or unicodedata.category(sign) == "So" for sign in word)
    ]
    spaced = pre_tokenizers.Split(Regex(_LETTERS), "removed", invert=True)
    tokenizer.add_tokens(
        [AddedToken(word, single_word=bool(spaced.pre_tokenize_str(word))) for word in compounds]
    )
    return tokenizer
