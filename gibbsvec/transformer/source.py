"""Which model a name means, found without importing transformers."""

from dataclasses import dataclass
from pathlib import Path

from gibbsvec.io.digests import digest, visible_files
from gibbsvec.runtime.errors import InputError


@dataclass(frozen=True)
class Source:
    """A folder, or a repository on the hub at one commit."""

    location: str
    commit: str | None
    revision: str  # the commit, or a digest of the folder's names, sizes and times


def find_model(name: str) -> Source:
    """Resolve `MODEL_ID_OR_FOLDER[@REVISION]`."""
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        if not (folder / "config.json").is_file():
            raise InputError(f"{name} has no config.json, so it is not a Hugging Face model")
        stats = {file: path.stat() for file, path in visible_files(folder).items()}
        listing = {file: (stat.st_size, stat.st_mtime_ns) for file, stat in stats.items()}
        return Source(str(folder), None, digest(str(folder.resolve()), listing))
    repository, _, revision = name.partition("@")
    if _is_a_path(repository):
        raise InputError(f"{name!r} is not a folder; name a model's folder or its id on the hub")
    return _find_on_hub(repository, revision or None)


def _is_a_path(name: str) -> bool:
    """Whether `name` can only be meant as a path, so that a typo is not sent to the hub."""
    return not name or name[0] in "./~" or name.count("/") > 1 or "\\" in name or ":" in name


def _find_on_hub(repository: str, revision: str | None) -> Source:
    from huggingface_hub import hf_hub_download

    try:
        config = Path(hf_hub_download(repository, "config.json", revision=revision))
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot fetch {repository} from the Hugging Face hub ({type(error).__name__}); check "
            "its name and revision and the network, and run `hf auth login` for a gated model"
        ) from None
    commit = config.parent.name  # the hub's cache keeps files under snapshots/COMMIT
    return Source(repository, commit, commit)
