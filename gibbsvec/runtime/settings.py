"""Settings are frozen dataclasses. Keyword arguments and command-line options derive from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from gibbsvec.runtime.errors import InputError


def setting(default: Any, help: str, *, typed_as: Any = None) -> Any:
    """Declare a dataclass field that is also an option.

    `typed_as` is its type on the command line, where Python accepts more than can be typed.
    """
    return field(default=default, metadata={"help": help, "typed_as": typed_as})


def split_options(options: Mapping[str, Any], *classes: Any) -> tuple[Any, ...]:
    """Build one instance of each settings class from the keyword arguments that it declares."""
    names = [[declared.name for declared in fields(settings)] for settings in classes]
    known = {name for group in names for name in group}
    if unknown := sorted(set(options) - known):
        raise TypeError(f"unknown option {unknown[0]!r}; choose from {', '.join(sorted(known))}")
    return tuple(
        settings(**{name: options[name] for name in group if name in options})
        for settings, group in zip(classes, names, strict=True)
    )


def flag(name: str) -> str:
    """The command-line spelling of a setting."""
    return "--" + name.replace("_", "-")


def check_range(settings: Any, name: str, lowest: float, highest: float = float("inf")) -> None:
    """Refuse a number outside its range, NaN included, or a fraction where `int` is declared."""
    value: Any = getattr(settings, name)
    is_whole = settings.__dataclass_fields__[name].type in (int, int | None)
    kind: Any = Integral if is_whole else Real
    if not isinstance(value, kind):
        raise InputError(f"{flag(name)} must be a {'whole ' * is_whole}number, not {value!r}")
    if not lowest <= float(value) <= highest:
        limits = f"at least {lowest}" if highest == float("inf") else f"{lowest} to {highest}"
        raise InputError(f"{flag(name)} must be {limits}, not {value}")
    # NumPy's numbers would not survive JSON.
    object.__setattr__(settings, name, int(value) if is_whole else float(value))


@dataclass(frozen=True, kw_only=True)
class ThreadSettings:
    """The base of any settings that say how many threads to use."""

    threads: int | None = setting(None, "Threads to use. By default, all cores.")

    def __post_init__(self) -> None:
        if self.threads is not None:
            check_range(self, "threads", 1, 1024)
