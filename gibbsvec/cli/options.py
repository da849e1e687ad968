"""Command-line options derived from settings dataclasses."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.text.custom import NamedTokenizer
from gibbsvec.runtime.settings import flag

Command = TypeVar("Command", bound=Callable[..., None])

_TOKENIZER_HELP = (
    "A function that splits a line into words, such as jieba:lcut. Its module may be installed, "
    "or in the working folder."
)
_TOKENIZER = inspect.Parameter(
    "tokenizer",
    inspect.Parameter.KEYWORD_ONLY,
    default=None,
    annotation=Annotated[
        str | None,
        typer.Option(
            "--tokenizer",
            metavar="MODULE:FUNCTION",
            help=_TOKENIZER_HELP,
            callback=lambda name: name if name is None else NamedTokenizer(name, str(Path.cwd())),
        ),
    ],
)


def with_settings(*classes: Any, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Give a command one option for each `setting` of `classes`, passed in its `**options`.

    `TextSettings` bring --tokenizer with them. It is no setting, since a model never names code.
    """

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        parameters = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
        for settings in classes:
            for declared in fields(settings):
                if declared.name in without or "help" not in declared.metadata:
                    continue
                kind = declared.metadata["typed_as"] or declared.type
                spelling = flag(declared.name)
                if kind == bool | None:
                    spelling += "/" + flag(f"no_{declared.name}")
                option = typer.Option(spelling, help=declared.metadata["help"])
                parameters.append(
                    inspect.Parameter(
                        declared.name,
                        inspect.Parameter.KEYWORD_ONLY,
                        default=declared.default,
                        annotation=Annotated[kind, option],
                    )
                )
            if settings is TextSettings and _TOKENIZER.name not in without:
                parameters.append(_TOKENIZER)
        command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {p.name: p.annotation for p in parameters}
        return command

    return decorate
