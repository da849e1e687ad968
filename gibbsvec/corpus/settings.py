"""How text is read, and how it becomes words."""

from dataclasses import dataclass

from gibbsvec.io.files import codec_name
from gibbsvec.runtime.settings import setting


@dataclass(frozen=True)
class TextSettings:
    """Saved with a model, so that queries are read as its corpus was."""

    keep_case: bool = setting(False, "Keep capital letters.")
    pretokenized: bool = setting(False, "Split at white space only; a line is a sentence.")
    unwrap: bool | None = setting(
        None,
        "Join lines, and mend words hyphenated at their ends. By default, only in documents that "
        "are plainly hard-wrapped prose.",
    )
    encoding: str = setting("utf-8", "Character encoding of the files.")
    text_column: str | None = setting(None, "Column with a table's texts. By default, 'text'.")
    given_tokens: bool = False  # found by the reader: the caller split some of the text

    def __post_init__(self) -> None:
        object.__setattr__(self, "encoding", codec_name(self.encoding))
