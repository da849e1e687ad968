"""A transformer's representation of a word that stands alone."""

from collections.abc import Sequence

from gibbsvec.transformer.activation_cache import Stored
from gibbsvec.transformer.model import Transformer
from gibbsvec.transformer.settings import WordSettings
from gibbsvec.transformer.source import find_model
from gibbsvec.transformer.tokens import Frame, Tokens, tokenize


class WordModel:
    """The mean state of a word's tokens, or a sentence-transformers model's embedding of it."""

    def __init__(self, name: str, model: str, settings: WordSettings) -> None:
        self.name, source = name, find_model(model)
        self._model = Transformer(name, source, settings, settings.device)
        self._checkpoint, self._settings = self._model.checkpoint, settings
        self._is_own_embedding = source.embeds_sentences and settings.layers is None

    def whole_words(self) -> list[str]:
        """The words that are one token each, in the tokenizer's order."""
        tokenizer = self._checkpoint.tokenizer
        tokens = tokenizer.batch_decode([[token] for token in range(len(tokenizer))])
        words = list(dict.fromkeys(filter(str.isalpha, map(str.strip, tokens))))
        lengths = (len(self._own_ids(text)) for text in self._tokenize(words))
        return [word for word, length in zip(words, lengths, strict=True) if length == 1]

    def knows(self, words: Sequence[str]) -> list[bool]:
        """Whether each word can be spelt without the token for an unknown one."""
        if not self._checkpoint.source.has_layers:
            return [True] * len(words)  # a static model gives zeros instead
        unknown = self._checkpoint.tokenizer.unk_token_id
        return [
            unknown not in ids and bool(ids) for ids in map(self._own_ids, self._tokenize(words))
        ]

    def restore_capitals(self, words: Sequence[str]) -> list[str]:
        """Each word in lower case, or with a capital if that takes fewer tokens, as Paris does."""
        if not self._checkpoint.source.has_layers:
            return list(words)
        titles = [word.title() for word in words]
        spellings = zip(words, titles, self._tokenize(words), self._tokenize(titles), strict=True)
        unknown = self._checkpoint.tokenizer.unk_token_id
        return [
            title
            if len(upper.ids) < len(lower.ids) and unknown not in self._own_ids(upper)
            else word
            for word, title, lower, upper in spellings
        ]

    def states(self, words: Sequence[str]) -> dict[int | None, Stored]:
        """The words' vectors in each chosen layer, or under None the model's own embedding."""
        if self._is_own_embedding:
            prompt = self._model.sentence_model.choose_prompt(None, None)
            texts = list(map(_as_text, words))
            (stored,) = self._model.sentence_states(texts, prompt, truncate=True).values()
            return {None: stored}
        (layers,) = self._model.layer_states(self._tokenize(words), self._settings.chosen_layers)
        return dict(layers.items())

    def _tokenize(self, words: Sequence[str]) -> list[Tokens]:
        """Each word as inside a text: after a space, and not in the first position.

        Many tokenizers split a word otherwise without its space, and a causal model's states in
        the first position are huge and much alike, whatever the token.
        """
        if not words:
            return []
        tokenizer = self._checkpoint.tokenizer
        texts = tokenize(
            list(map(_as_text, words)),
            None,
            tokenizer,
            ["mean"],
            frame=Frame(before=" "),
            max_tokens=self._checkpoint.max_tokens - 1,
            truncate=True,
        )
        first = tokenizer.bos_token_id if tokenizer.bos_token else tokenizer.eos_token_id
        if first is None or tokenizer("")["input_ids"]:  # it has no such token, or adds its own
            return texts
        return [Tokens((first, *ids), ((start + 1, end + 1),)) for ids, ((start, end),) in texts]

    @staticmethod
    def _own_ids(text: Tokens) -> tuple[int, ...]:
        return text.ids[slice(*text.pooled[0])]


def _as_text(word: str) -> str:
    return word.replace("_", " ") if word.strip("_") else word  # as vectors join a phrase
