"""Command-line options derived from settings dataclasses."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Annotated, Any, TypeVar

import typer

from gibbsvec.runtime.settings import flag

Command = TypeVar("Command", bound=Callable[..., None])


def with_settings(*classes: Any, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Give a command one option for each `setting` of `classes`, passed in its `**options`."""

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
        command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {p.name: p.annotation for p in parameters}
        return command

    return decorate
