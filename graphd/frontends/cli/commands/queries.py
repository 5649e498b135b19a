"""Commands that ask about the code: one for each query that declares a command."""

from graphd.frontends.cli.declared import add_declared_command
from graphd.frontends.cli.options import Subparsers
from graphd.protocol.registry import QUERIES


def add_parsers(subparsers: Subparsers) -> None:
    for query in QUERIES.values():
        add_declared_command(subparsers, query)
