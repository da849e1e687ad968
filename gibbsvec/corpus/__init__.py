"""Text to a vocabulary and an encoded corpus."""

import lazy_loader

# Named from the top package, since a stub can only name modules inside its own.
__getattr__, __dir__, __all__ = lazy_loader.attach(
    "gibbsvec",
    submod_attrs={
        "corpus.settings": ["TextSettings"],
        "corpus.storing": ["encode"],
        "corpus.tokenizer": ["normalize", "tokenize"],
        "io.files": ["Location"],
        "io.tables.reader": ["read_table"],
    },
)
