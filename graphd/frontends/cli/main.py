"""Finds the command, runs it, and turns what goes wrong into a message and an exit status."""

import argparse
import io
import sys
from importlib import import_module

from graphd import __version__
from graphd.frontends.cli.output import EXIT_FAILED, EXIT_REFUSED, complain, discard_output
from graphd.protocol.errors import GraphdError

# module in commands/ -> its commands. Those of `queries` follow from the registry.
COMMANDS = {
    "init": ("init",),
    "agents": ("mcp", "hook"),
    "lsp": ("lsp",),
    "builds": ("builds", "ensure"),
    "doctor": ("doctor",),
    "daemon": ("start", "serve", "status", "stop", "pause", "resume", "reindex"),
}

DESCRIPTION = "Says what a change affects, from a code graph that is fresh or says that it is not."
EPILOG = """\
examples:
  graphd impact Cart.total     who depends on this method?
  graphd changes               what do my uncommitted edits affect or break?
  graphd tests --command       a command that runs the tests for those edits
  graphd init                  set this repository up for a coding agent

The first query starts the daemon. `graphd COMMAND --help` has more."""


def run(argv: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        try:
            arguments = _parser(argv).parse_args(argv or ["--help"])
            status: int = arguments.run(arguments)
        finally:
            sys.stdout.flush()
    except GraphdError as error:
        complain(str(error) if error.code in ("require_fresh", "git", "internal") else error.message)
        return EXIT_REFUSED if error.code == "require_fresh" else EXIT_FAILED
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            complain(str(error))
        discard_output()
        return EXIT_FAILED
    return status


def _parser(argv: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="graphd", description=DESCRIPTION, epilog=EPILOG, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--version", action="version", version=f"graphd {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _modules_for(argv[0] if argv else ""):
        import_module(f"graphd.frontends.cli.commands.{module}").add_parsers(subparsers)
    return parser


def _modules_for(command: str) -> list[str]:
    """A known command loads only its own module. Help and usage errors list the commands of all."""
    for module, commands in COMMANDS.items():
        if command in commands:
            return [module]
    from graphd.protocol.registry import QUERIES

    is_a_query = any(query.command and query.command.name == command for query in QUERIES.values())
    return ["queries"] if is_a_query else ["queries", *COMMANDS]
