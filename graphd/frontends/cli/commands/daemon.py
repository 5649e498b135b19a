"""Commands that run and steer the daemon."""

import argparse
import os

from graphd.client import Client, lifecycle
from graphd.frontends.cli.options import Subparsers, add_command
from graphd.frontends.cli.output import EXIT_OK, show, write
from graphd.frontends.paths import root_path
from graphd.protocol.locations import Locations
from graphd.protocol.root import find_root
from graphd.render.words import printable


def add_parsers(subparsers: Subparsers) -> None:
    add_command(subparsers, "start", start, "start the daemon and print its status", method="status")
    add_command(subparsers, "serve", serve, "run the daemon in the foreground, for a service manager")
    add_command(subparsers, "status", status, "show the daemon's state, without starting one", method="status")
    add_command(subparsers, "stop", stop, "stop the daemon and wait until it has gone", method="shutdown")
    add_command(subparsers, "pause", steer, "hold indexing back, as during a long rebase", method="pause")
    add_command(subparsers, "resume", steer, "go on indexing after a pause", method="resume")
    parser = add_command(
        subparsers,
        "reindex",
        reindex,
        "read files again, failed ones included",
        method="reindex",
        examples=("graphd reindex", "graphd reindex shop/cart.py"),
    )
    parser.add_argument("paths", nargs="*", metavar="PATH", help="default: every file")


def start(arguments: argparse.Namespace) -> int:
    with Client(arguments.root) as client:
        show("status", {**client.call("status"), "running": True}, arguments.format)
    return EXIT_OK


def serve(arguments: argparse.Namespace) -> int:
    command = lifecycle.python_command("graphd.daemon", "--root", str(find_root(arguments.root)))
    environment = lifecycle.environment()
    os.chdir("/")
    os.execve(command[0], command, environment)


def status(arguments: argparse.Namespace) -> int:
    root = find_root(arguments.root)
    if lifecycle.is_listening(Locations(root)):
        return start(arguments)
    show("status", {"root": str(root), "running": False}, arguments.format)
    return EXIT_OK


def stop(arguments: argparse.Namespace) -> int:
    root = find_root(arguments.root)
    locations = Locations(root)
    stopped = False
    if locations.state.is_dir():
        with lifecycle.turn_to_start(locations):  # a daemon that is just starting is stopped too
            stopped = lifecycle.stop(locations)
    if arguments.format == "text":
        write(f"{'Stopped the daemon' if stopped else 'No daemon was running'} for {printable(str(root))}.\n")
    else:
        show("shutdown", {"root": str(root), "stopped": stopped}, arguments.format)
    return EXIT_OK


def steer(arguments: argparse.Namespace) -> int:
    with Client(arguments.root) as client:
        client.call(arguments.method)
    return start(arguments)


def reindex(arguments: argparse.Namespace) -> int:
    with Client(arguments.root) as client:
        paths = [root_path(path, client.root) for path in arguments.paths]
        params = {"paths": paths} if paths and "." not in paths else {}
        show("reindex", client.call("reindex", **params), arguments.format)
    return EXIT_OK
