"""`graphd tests --command`: stdout holds only the lines that run the tests, and every caveat goes to stderr."""

import argparse

from graphd.frontends.cli.declared import ask, ask_and_show
from graphd.frontends.cli.output import EXIT_FAILED, EXIT_OK, complain, write_data
from graphd.protocol.methods.impact import AFFECTED_TESTS
from graphd.render.words import command_gaps, first_of, missing_paths, relations_line


def add_shell_lines(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--command", action="store_true", help="print only the shell commands that run them")
    parser.set_defaults(run=_list_tests)


def _list_tests(arguments: argparse.Namespace) -> int:
    if not arguments.command:
        return ask_and_show(AFFECTED_TESTS, arguments)
    if arguments.format != "text":
        arguments.parser.error("--command prints shell lines, so it takes no --format")
    answer = ask(AFFECTED_TESTS, arguments)
    if not answer["complete"]:
        remedy = answer.get("recovery_hint") or "--require-fresh waits for them"
        complain(f"{relations_line(answer)}, so tests may be missing; {remedy}")
    for miss in answer["unresolved"]:
        why = miss.get("reason") or f"candidates: {', '.join(miss['candidates']) or 'none'}"
        complain(f"{miss['id']} did not resolve; {why}")
    if "missing_paths" in answer:
        complain(missing_paths(answer))
    if unindexed := answer.get("unindexed_files"):
        complain(f"tests may be missing for {first_of(unindexed)}, which the graph does not hold")
    for gap in command_gaps(answer):
        complain(gap)
    if answer["total"] > len(answer["tests"]):
        complain(f"this runs the likeliest {len(answer['tests']):,} of {answer['total']:,} tests; --limit gives more")
    elif not answer["tests"]:
        complain("no test is known to reach this")
    write_data("".join(f"{command}\n" for command in answer["commands"]))
    has_no_line = "without_command" in answer and not answer["commands"]
    return EXIT_FAILED if has_no_line or answer["unresolved"] or "missing_paths" in answer else EXIT_OK
