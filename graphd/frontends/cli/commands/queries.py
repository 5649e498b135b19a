"""Commands that ask about the code."""

import argparse
from datetime import UTC, datetime, timedelta

from graphd.client import Client
from graphd.frontends.cli import gate
from graphd.frontends.cli.options import Subparsers, add_command, whole_number
from graphd.frontends.cli.output import EXIT_FAILED, EXIT_OK, complain, show, write_data
from graphd.frontends.cli.progress import wait_for_first_index
from graphd.frontends.paths import root_id, root_path
from graphd.protocol.limits import DEFAULT_DEPTH, DEFAULT_LIMIT, MAX_DEPTH
from graphd.protocol.messages import Answer
from graphd.render import parameters_for
from graphd.render.words import first_of, missing_paths, relations_line

ID_HELP = "path::Name, a path for all of its symbols, or a name that only one symbol has"
# Flags that go to the daemon as they are, when given.
PARAMETERS = (
    "query",
    "scope",
    "base_ref",
    "depth",
    "limit",
    "offset",
    "summary_only",
    "require_fresh",
    "wait_deadline",
)
ANSWER_SECONDS = 600  # beyond any wait that was asked for


def add_parsers(subparsers: Subparsers) -> None:
    impact = add_command(
        subparsers,
        "impact",
        query,
        "show what depends on a symbol or a file",
        method="explain_change_impact",
        examples=(
            "graphd impact Cart.total",
            "graphd impact shop/money.py::price --depth 1 --limit 200",
            "graphd impact shop/money.py --summary-only",
        ),
    )
    impact.add_argument("ids", nargs="+", metavar="ID", help=ID_HELP)
    _add_walk(impact)

    changes = add_command(
        subparsers,
        "changes",
        report_changes,
        "show what a git diff affects and breaks",
        method="detect_changes",
        examples=(
            "graphd changes",
            "graphd changes --scope staged --fail-on broken",
            "graphd changes --base-ref origin/main --format markdown",
        ),
    )
    changes.add_argument("more_paths", nargs="*", metavar="PATH", help="the same as --paths")
    _add_diff(changes)
    _add_walk(changes)
    changes.add_argument(
        "--fail-on",
        action="append",
        type=str.lower,
        choices=gate.CONDITIONS,
        help="exit 1 on broken callers, or on this risk or higher, and always on lag or a missing path; repeatable",
    )

    tests = add_command(
        subparsers,
        "tests",
        list_tests,
        "list the tests to run for symbols, or for a git diff",
        method="affected_tests",
        examples=(
            "graphd tests",
            "graphd tests Cart.total --limit 10",
            'lines=$(graphd tests --command) && sh -ec "$lines"',
        ),
    )
    tests.add_argument("ids", nargs="*", metavar="ID", help=f"{ID_HELP} (default: the diff)")
    _add_diff(tests)
    tests.add_argument("--command", action="store_true", help="print only the shell commands that run them")

    find = add_command(
        subparsers, "find", query, "look symbols up by name", method="find_symbols", examples=("graphd find Cart.tot",)
    )
    find.add_argument("query", metavar="QUERY", help="a name, or part of one")

    dead = add_command(
        subparsers,
        "dead-code",
        query,
        "list symbols that nothing uses",
        method="dead_code",
        examples=("graphd dead-code", "graphd dead-code shop/ --limit 200"),
    )
    dead.add_argument("more_paths", nargs="*", metavar="PATH", help="the same as --paths")
    _add_paths(dead)

    export = add_command(
        subparsers,
        "export",
        query,
        "print every symbol and edge",
        method="export_graph",
        examples=("graphd export --format json > graph.json",),
    )

    for parser in (impact, changes, tests, find, dead):
        parser.add_argument(
            "--limit", type=whole_number(0), metavar="N", help=f"entries in each list (default {DEFAULT_LIMIT})"
        )
    for parser in (impact, changes, tests, find, dead, export):
        _add_freshness(parser)


def _add_walk(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--depth", type=whole_number(1, MAX_DEPTH), metavar="N", help=f"steps to follow (default {DEFAULT_DEPTH})"
    )
    parser.add_argument("--offset", type=whole_number(0), metavar="N", help="entries to skip in each list")
    parser.add_argument("--summary-only", action="store_true", help="count the dependents, but do not list them")


def _add_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--paths", nargs="+", action="extend", metavar="PATH", help="only these files and folders")


def _add_diff(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scope",
        choices=("all", "unstaged", "staged", "compare"),
        help="all uncommitted changes (default), one side of the index, or this branch's commits",
    )
    parser.add_argument("--base-ref", metavar="REF", help="the branch to compare with; implies --scope compare")
    _add_paths(parser)


def _add_freshness(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("freshness")
    group.add_argument("--require-fresh", action="store_true", help="wait up to 5 s, and exit 3 rather than lag")
    group.add_argument(
        "--wait-deadline", type=_deadline, metavar="WHEN", help="stop waiting at this RFC 3339 time, or after seconds"
    )
    group.add_argument("--no-wait", action="store_true", help="do not wait for the first index")


def _deadline(text: str) -> datetime | timedelta:
    try:
        if text.replace(".", "", 1).isdecimal():
            return min(timedelta(seconds=float(text)), timedelta(days=365))
        if (moment := datetime.fromisoformat(text.upper())).tzinfo:
            return moment
    except (ValueError, OverflowError):
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is neither seconds nor a time such as 2030-01-31T12:00:00Z")


def _ask(arguments: argparse.Namespace) -> Answer:
    flags = vars(arguments)
    params = {name: flags[name] for name in PARAMETERS if flags.get(name) is not None and flags[name] is not False}
    if "base_ref" in params and params.setdefault("scope", "compare") != "compare":
        arguments.parser.error("--base-ref goes with --scope compare only")
    with Client(arguments.root, timeout=None if "wait_deadline" in params else ANSWER_SECONDS) as client:
        if flags.get("ids"):
            params["ids"] = [root_id(each, client.root) for typed in arguments.ids for each in _split_ids(typed)]
        paths = [root_path(path, client.root) for path in (flags.get("paths") or []) + flags.get("more_paths", [])]
        if paths and "." not in paths:
            params["paths"] = paths
        if not arguments.no_wait:
            wait_for_first_index(client)
        if (deadline := params.get("wait_deadline")) is not None:
            moment = datetime.now(UTC) + deadline if isinstance(deadline, timedelta) else deadline
            params["wait_deadline"] = moment.isoformat()
        answer: Answer = client.call(arguments.method, **params, **parameters_for(arguments.method, arguments.format))
    return answer


def _split_ids(typed: str) -> list[str]:
    """`a,b` is two ids, as on the socket. One id may hold commas, in its path or in a test's title."""
    parts = [part.strip() for part in typed.split(",") if part.strip()]
    several = all("::" in part for part in parts) or not any(mark in typed for mark in ("::", "/"))
    return parts if parts and several else [typed]


def query(arguments: argparse.Namespace) -> int:
    show(arguments.method, _ask(arguments), arguments.format)
    return EXIT_OK


def report_changes(arguments: argparse.Namespace) -> int:
    answer = _ask(arguments)
    show(arguments.method, answer, arguments.format)
    if not arguments.fail_on:
        return EXIT_OK
    if objections := gate.objections(answer, arguments.fail_on):
        complain(f"the change fails --fail-on: {'; '.join(objections)}")
        return EXIT_FAILED
    if answer["risk"] == "UNKNOWN":
        complain(f"the risk is UNKNOWN ({answer['risk_reason']}); add --fail-on unknown to fail on that")
    return EXIT_OK


def list_tests(arguments: argparse.Namespace) -> int:
    if arguments.ids and (arguments.scope or arguments.base_ref or arguments.paths):
        arguments.parser.error("give ids or the flags of a diff, not both")
    if not arguments.command:
        return query(arguments)
    if arguments.format != "text":
        arguments.parser.error("--command prints shell lines, so it takes no --format")
    answer = _ask(arguments)
    if not answer["complete"]:
        remedy = answer.get("recovery_hint") or "--require-fresh waits for them"
        complain(f"{relations_line(answer)}, so tests may be missing; {remedy}")
    for miss in answer["unresolved"]:
        complain(f"{miss['id']} did not resolve; candidates: {', '.join(miss['candidates']) or 'none'}")
    if "missing_paths" in answer:
        complain(missing_paths(answer))
    if unindexed := answer.get("unindexed_files"):
        complain(f"no test was chosen for {first_of(unindexed)}, which the graph does not hold")
    if answer["total"] > len(answer["tests"]):
        complain(f"this runs the likeliest {len(answer['tests']):,} of {answer['total']:,} tests; --limit gives more")
    elif not answer["commands"]:
        complain("no test is known to reach this")
    write_data("".join(f"{command}\n" for command in answer["commands"]))
    return EXIT_FAILED if answer["unresolved"] or "missing_paths" in answer else EXIT_OK
