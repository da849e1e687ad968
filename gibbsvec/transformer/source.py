"""Which model a name means, found without importing transformers."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gibbsvec.io.digests import digest, visible_files
from gibbsvec.io.outputs import as_path
from gibbsvec.runtime.errors import InputError

CACHE = "activations-v2"  # the folder of stored states; a new name discards them

_CONFIG, _MODULES = "config.json", "modules.json"
_SENTENCE_CONFIG = "config_sentence_transformers.json"


@dataclass(frozen=True)
class Source:
    """A folder, or a repository on the hub at one commit."""

    location: str
    commit: str | None
    revision: str  # the commit, or a digest of the folder's names, sizes and times
    embeds_sentences: bool  # it is a sentence-transformers model
    has_layers: bool  # transformers can load it, which a static sentence model is not


def find_model(name: str) -> Source:
    """Resolve `MODEL_ID_OR_FOLDER[@REVISION]`."""
    folder = as_path(name)
    if name and folder.is_dir():
        files = visible_files(folder)
        if _CONFIG not in files and _MODULES not in files:
            raise InputError(f"{name} has no config.json, so it is not a Hugging Face model")
        stats = {file: path.stat() for file, path in files.items()}
        listing = {file: (stat.st_size, stat.st_mtime_ns) for file, stat in stats.items()}
        revision = digest(str(folder.resolve()), listing)
        return Source(str(folder), None, revision, *_read_kind(name, files.get))
    repository, _, revision = name.partition("@")
    if _is_a_path(repository):
        raise InputError(f"{name!r} is not a folder; name a model's folder or its id on the hub")
    return _find_on_hub(repository, revision or None)


def _is_a_path(name: str) -> bool:
    """Whether `name` can only be meant as a path, so that a typo is not sent to the hub."""
    return not name or name[0] in "./~" or name.count("/") > 1 or "\\" in name or ":" in name


def _find_on_hub(repository: str, revision: str | None) -> Source:
    config = _download(repository, _CONFIG, revision) or _download(repository, _MODULES, revision)
    if config is None:
        raise _unreachable(repository, "no config.json")
    commit = config.parent.name  # the hub's cache keeps files under snapshots/COMMIT
    kind = _read_kind(repository, lambda file: _download(repository, file, commit))
    return Source(repository, commit, commit, *kind)


def _download(repository: str, file: str, revision: str | None) -> Path | None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        return Path(hf_hub_download(repository, file, revision=revision))
    except EntryNotFoundError:  # on the hub, or without a network in its cache
        return None
    except Exception as error:  # those of its HTTP library pass through it
        raise _unreachable(repository, type(error).__name__) from None


def _unreachable(repository: str, cause: str) -> InputError:
    return InputError(
        f"cannot fetch {repository} from the Hugging Face hub ({cause}); check its name and "
        "revision and the network, and run `hf auth login` for a gated model"
    )


def _read_kind(name: str, find: Callable[[str], Path | None]) -> tuple[bool, bool]:
    """Whether a model embeds sentences, and whether it has a transformer's layers."""
    if (modules := find(_MODULES)) is None:
        return False, True
    try:
        first = json.loads(modules.read_bytes())[0]
        # Cross-encoders and sparse encoders are saved as modules too.
        config = json.loads(file.read_bytes()) if (file := find(_SENTENCE_CONFIG)) else {}
        return (
            config.get("model_type", "SentenceTransformer") == "SentenceTransformer",
            first["type"].endswith("Transformer") and first["path"] in ("", "."),
        )
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{name} has a damaged list of modules: {error}") from None
