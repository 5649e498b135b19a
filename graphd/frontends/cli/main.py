"""Finds the command, runs it, and turns what goes wrong into a message and an exit status."""

import argparse
import io
import sys
from importlib import import_module

from graphd import __version__
from graphd.frontends.cli.options import Subparsers
from graphd.frontends.cli.output import EXIT_FAILED, EXIT_REFUSED, complain, discard_output
from graphd.protocol.errors import GraphdError

# module in commands/ -> its commands. The other commands follow from the methods' declarations.
COMMANDS = {
    "init": ("init",),
    "agents": ("mcp", "hook"),
    "lsp": ("lsp",),
    "builds": ("builds", "ensure"),
    "doctor": ("doctor",),
    "daemon": ("start", "serve", "status", "stop", "pause", "resume"),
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
    _add_commands(subparsers, argv[0] if argv else "")
    return parser


def _add_commands(subparsers: Subparsers, wanted: str) -> None:
    """For a quick start, a known command gets only its own parser. Help and usage errors list them all."""
    for module, commands in COMMANDS.items():
        if wanted in commands:
            _add_module(subparsers, module)
            return
    from graphd.frontends.cli.declared import DECLARED_COMMANDS, add_declared_command

    if wanted in DECLARED_COMMANDS:
        add_declared_command(subparsers, DECLARED_COMMANDS[wanted])
        return
    for method in DECLARED_COMMANDS.values():
        add_declared_command(subparsers, method)
    for module in COMMANDS:
        _add_module(subparsers, module)


def _add_module(subparsers: Subparsers, module: str) -> None:
    import_module(f"graphd.frontends.cli.commands.{module}").add_parsers(subparsers)
