"""Parsers and flags that commands share."""

import argparse
from collections.abc import Callable
from typing import TypeAlias

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    subparsers: Subparsers,
    name: str,
    run: Callable[[argparse.Namespace], int],
    summary: str,
    *,
    formats: tuple[str, ...] = (),
    examples: tuple[str, ...] = (),
) -> argparse.ArgumentParser:
    """A command with `--root`, and with `--format` if it has `formats`."""
    parser = subparsers.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog="\n  ".join(("examples:", *examples)) if examples else None,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,  # an abbreviation that works today would break when a flag is added
    )
    parser.add_argument("--root", metavar="DIR", help="the project (default: the git top level, else this directory)")
    if formats:
        parser.add_argument("--format", choices=formats, default="text", help="default: text")
    parser.set_defaults(run=run, parser=parser)
    return parser
