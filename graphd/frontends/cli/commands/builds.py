"""Commands about the builds that graphd.toml declares. Neither needs the daemon."""

import argparse

from graphd.frontends.cli.answers import show
from graphd.frontends.cli.options import Subparsers, add_command
from graphd.frontends.cli.output import EXIT_OK, write
from graphd.protocol.methods.control import CHECK_BUILDS, Builds
from graphd.protocol.root import find_root
from graphd.render.words import printable


def add_parsers(subparsers: Subparsers) -> None:
    add_command(subparsers, "builds", check, "show which declared builds are stale", formats=CHECK_BUILDS.formats)
    parser = add_command(
        subparsers,
        "ensure",
        build,
        "run declared builds, whether or not their output exists",
        examples=("graphd ensure && npm test", "graphd ensure server --clean"),
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every build in graphd.toml")
    parser.add_argument("--clean", action="store_true", help="delete outputs whose source is gone")


def check(arguments: argparse.Namespace) -> int:
    from graphd.workspace.builds import check_builds

    show(CHECK_BUILDS, Builds(builds=check_builds(find_root(arguments.root))), arguments.format)
    return EXIT_OK


def build(arguments: argparse.Namespace) -> int:
    from graphd.workspace.builds.ensure import ensure

    ensure(find_root(arguments.root), arguments.names, arguments.clean, lambda line: write(f"{printable(line)}\n"))
    return EXIT_OK
