"""The command that an editor runs."""

import argparse

from graphd.frontends.cli.options import Subparsers, add_command
from graphd.frontends.cli.output import EXIT_FAILED, EXIT_OK
from graphd.protocol.root import find_root


def add_parsers(subparsers: Subparsers) -> None:
    parser = add_command(subparsers, "lsp", serve_lsp, "serve an editor as a language server on stdio")
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)  # some editors always pass it


def serve_lsp(arguments: argparse.Namespace) -> int:
    root = None if arguments.root is None else find_root(arguments.root)
    from graphd.frontends.lsp.server import serve

    return EXIT_OK if serve(root) else EXIT_FAILED
