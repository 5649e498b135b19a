"""Parsers and flags that commands share."""

import argparse
from collections.abc import Callable
from typing import TypeAlias

from graphd.render import formats_of

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    subparsers: Subparsers,
    name: str,
    run: Callable[[argparse.Namespace], int],
    summary: str,
    *,
    method: str | None = None,
    examples: tuple[str, ...] = (),
) -> argparse.ArgumentParser:
    """A command with `--root`, and with `--format` if it prints the answer of a `method`."""
    parser = subparsers.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog="\n  ".join(("examples:", *examples)) if examples else None,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,  # an abbreviation that works today would break when a flag is added
    )
    parser.add_argument("--root", metavar="DIR", help="the project (default: the git top level, else this directory)")
    if method:
        parser.add_argument("--format", choices=formats_of(method), default="text", help="default: text")
    parser.set_defaults(run=run, method=method, parser=parser)
    return parser


def whole_number(least: int, most: int = 2**31 - 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most}")
        return int(text)

    return parse
