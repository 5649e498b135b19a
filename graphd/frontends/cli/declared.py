"""The commands that follow from a method's declaration: its parameters as flags, and its answer as output."""

import argparse
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, assert_never

from graphd.client import Client
from graphd.frontends.calls import call
from graphd.frontends.cli.answers import show
from graphd.frontends.cli.options import Subparsers, add_command
from graphd.frontends.cli.output import EXIT_OK
from graphd.frontends.cli.progress import answer_or_first_index
from graphd.frontends.paths import root_id, root_path
from graphd.frontends.worktrees import with_changed_worktrees
from graphd.protocol.declarations import FRESHNESS, AnswerT, Method, Parameter, Query, load
from graphd.protocol.parameters import DIFF
from graphd.protocol.registry import METHODS

ANSWER_SECONDS = 600
"""Far beyond the waits that a query can ask for without `--wait-deadline`."""
MAX_NUMBER = 2**31 - 1

DECLARED_COMMANDS = {method.command.name: method for method in METHODS.values() if method.command}


def add_declared_command(subparsers: Subparsers, method: Method[Any]) -> None:
    command = method.command
    assert command is not None
    parser = add_command(
        subparsers,
        command.name,
        lambda arguments: ask_and_show(method, arguments),
        command.summary,
        formats=method.formats,
        examples=command.examples,
    )
    for parameter in method.parameters:
        if not parameter.socket_only and parameter not in FRESHNESS:
            _add_parameter(parser.add_argument, parameter)
    if command.extend:
        load(command.extend)(parser)
    if isinstance(method, Query):
        group = parser.add_argument_group("freshness")
        for parameter in (own for own in FRESHNESS if not own.socket_only):
            _add_parameter(group.add_argument, parameter)
        group.add_argument("--no-wait", action="store_true", help="do not wait for the first index")


def _add_parameter(add_argument: Callable[..., object], parameter: Parameter) -> None:
    options = {"help": parameter.help} | _options_of_kind(parameter)
    if parameter.metavar:
        options["metavar"] = parameter.metavar
    is_list = parameter.kind in ("ids", "paths")
    if parameter.spelling != "positional":
        repeatable = {"nargs": "+", "action": "extend"} if is_list else {}
        flag = f"--{parameter.name.replace('_', '-')}"
        add_argument(flag, required=parameter.required, **options, **repeatable)
    if parameter.spelling != "flag":
        if is_list:
            options["nargs"] = "+" if parameter.required else "*"
        elif not parameter.required:
            options["nargs"] = "?"
        if parameter.spelling == "both":
            options["help"] = f"the same as {flag}"
        add_argument(_positional_name(parameter), **{"metavar": parameter.name.upper()} | options)


def _positional_name(parameter: Parameter) -> str:
    return f"positional_{parameter.name}"


def _options_of_kind(parameter: Parameter) -> dict[str, Any]:
    match parameter.kind:
        case "switch":
            return {"action": "store_true", "default": None}
        case "number":
            parse = _whole_number(parameter.least or 0, parameter.most or MAX_NUMBER)
            help = f"{parameter.help} (default {parameter.default})" if parameter.default else parameter.help
            return {"type": parse, "metavar": "N", "help": help}
        case "text" | "content" | "id":
            return {}
        case "choice":
            return {"choices": parameter.choices}
        case "time":
            return {"type": _time_or_seconds}
        case "ids":
            return {"metavar": "ID"}
        case "paths" | "file":
            return {"metavar": "PATH"}
        case _:
            assert_never(parameter.kind)


def _whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most}")
        return int(text)

    return parse


def _time_or_seconds(text: str) -> datetime | timedelta:
    try:
        if text.replace(".", "", 1).isdecimal():
            return min(timedelta(seconds=float(text)), timedelta(days=365))
        if (moment := datetime.fromisoformat(text.upper())).tzinfo:
            return moment
    except (ValueError, OverflowError):
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is neither seconds nor a time such as 2030-01-31T12:00:00Z")


def ask_and_show(method: Method[Any], arguments: argparse.Namespace) -> int:
    show(method, ask(method, arguments), arguments.format)
    return EXIT_OK


def ask(method: Method[AnswerT], arguments: argparse.Namespace) -> AnswerT:
    """Send what was typed. The daemon knows the defaults of the rest."""
    typed = _typed_values(method, arguments)
    if "ids" in typed and any(typed.get(parameter.name) for parameter in DIFF) and method.takes("scope"):
        arguments.parser.error("give ids or the flags of a diff, not both")
    if "base_ref" in typed and typed.setdefault("scope", "compare") != "compare":
        arguments.parser.error("--base-ref goes with --scope compare only")
    with Client(arguments.root, timeout=None if "wait_deadline" in typed else ANSWER_SECONDS) as client:
        params = {
            parameter.name: _respelled(parameter, typed[parameter.name], client.root)
            for parameter in method.parameters
            if parameter.name in typed
        }
        params = method.defaults_for(arguments.format) | params | method.switches_for(arguments.format)
        answer: AnswerT | None = None
        if isinstance(method, Query) and not arguments.no_wait:
            answer = answer_or_first_index(client, method, params)
        # Seconds count from here, so that the first index does not use them up.
        params = {name: _time_as_text(value) for name, value in params.items()}
        return with_changed_worktrees(client, answer or call(client, method, **params))


def _typed_values(method: Method[Any], arguments: argparse.Namespace) -> dict[str, Any]:
    typed: dict[str, Any] = {}
    for parameter in method.parameters:
        for name in (parameter.name, _positional_name(parameter)):
            value = getattr(arguments, name, None)
            if isinstance(value, list):
                if value:
                    typed.setdefault(parameter.name, []).extend(value)
            elif value is not None:
                typed[parameter.name] = value
    return typed


def _respelled(parameter: Parameter, value: Any, root: Path) -> object:
    match parameter.kind:
        case "ids":
            return [root_id(one_id, root) for typed in value for one_id in _split_ids(typed)]
        case "id":
            return root_id(value, root)
        case "paths":
            paths = [root_path(path, root) for path in value]
            return None if "." in paths else paths
        case "file":
            return root_path(value, root)
    return value


def _split_ids(typed: str) -> list[str]:
    """`a,b` is two ids, as on the socket. One id may hold commas, in its path or in a test's title."""
    parts = [part.strip() for part in typed.split(",") if part.strip()]
    several = all("::" in part for part in parts) or not any(mark in typed for mark in ("::", "/"))
    return parts if parts and several else [typed]


def _time_as_text(value: object) -> object:
    if isinstance(value, timedelta):
        value = datetime.now(UTC) + value
    return value.isoformat() if isinstance(value, datetime) else value
