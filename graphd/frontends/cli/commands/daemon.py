"""Commands that run and steer the daemon."""

import argparse
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from graphd.client import Client, connect_to_daemon, lifecycle
from graphd.client.connection import Connection
from graphd.client.sandbox import Barred
from graphd.frontends.calls import call
from graphd.frontends.cli.answers import show
from graphd.frontends.cli.options import Subparsers, add_command
from graphd.frontends.cli.output import EXIT_OK, write, write_data
from graphd.protocol.declarations import COMMON_FORMATS, Method
from graphd.protocol.errors import GraphdError
from graphd.protocol.locations import Locations
from graphd.protocol.methods.control import PAUSE, RESUME, SHUTDOWN, STATUS, Paused, Status
from graphd.protocol.root import find_root
from graphd.render.formats import render_data
from graphd.render.words import printable


class RunningStatus(Status):
    running: bool


def add_parsers(subparsers: Subparsers) -> None:
    add_with_formats = partial(add_command, subparsers, formats=COMMON_FORMATS)
    add_with_formats("start", start, "start the daemon and print its status")
    add_command(subparsers, "serve", serve, "run the daemon in the foreground, for a service manager")
    add_with_formats("status", status, "show the daemon's state, without starting one")
    add_with_formats("stop", stop, "stop the daemon and wait until it has gone")
    add_with_formats("pause", partial(steer, PAUSE), "hold indexing back, as during a long rebase")
    add_with_formats("resume", partial(steer, RESUME), "go on indexing after a pause")


def start(arguments: argparse.Namespace) -> int:
    with _daemon_client(arguments.root) as client:
        answer: RunningStatus = {**call(client, STATUS), "running": True}
    show(STATUS, answer, arguments.format)
    return EXIT_OK


def serve(arguments: argparse.Namespace) -> int:
    command = lifecycle.python_command("graphd.daemon", "--root", str(find_root(arguments.root)))
    environment = lifecycle.environment()
    os.chdir("/")
    os.execve(command[0], command, environment)


def status(arguments: argparse.Namespace) -> int:
    root = find_root(arguments.root)
    locations = Locations(root)
    try:
        with suppress(ConnectionError):
            Connection.open(locations, lifecycle.PATIENCE_SECONDS).close()
            return start(arguments)
    except Barred as barred:
        running = lifecycle.is_alive(locations)
        sentence = (
            f"{'A' if running else 'No'} daemon is running for {root}. {barred.obstacle} here, "
            f"so queries run without one. For fast answers, {barred.remedy}"
        )
        fields = {"root": str(root), "running": running, "unreachable": barred.obstacle}
        _show_without_daemon(STATUS.name, sentence, fields, arguments.format)
        return EXIT_OK
    sentence = f"No daemon is running for {root}. Any query starts one, as does `graphd start`."
    _show_without_daemon(STATUS.name, sentence, {"root": str(root), "running": False}, arguments.format)
    return EXIT_OK


def stop(arguments: argparse.Namespace) -> int:
    root = find_root(arguments.root)
    locations = Locations(root)
    stopped = False
    if locations.state.is_dir():
        try:
            with lifecycle.turn_to_start(locations):  # a daemon that is just starting is stopped too
                stopped = lifecycle.stop(locations)
        except Barred:  # the socket may work even if the folder is read-only
            stopped = lifecycle.is_alive(locations) and lifecycle.stop(locations)
    sentence = f"Stopped the daemon for {root}." if stopped else f"No daemon was running for {root}."
    _show_without_daemon(SHUTDOWN.name, sentence, {"root": str(root), "stopped": stopped}, arguments.format)
    return EXIT_OK


def steer(method: Method[Paused], arguments: argparse.Namespace) -> int:
    with _daemon_client(arguments.root) as client:
        call(client, method)
    return start(arguments)


def _daemon_client(root: str | None) -> Client:
    """Never of a private server, which would end with the command and so undo it."""
    client = Client(root)
    try:
        connect_to_daemon(Locations(client.root), True, lifecycle.PATIENCE_SECONDS).close()
    except OSError as error:
        raise GraphdError("unavailable", f"cannot reach the daemon ({error}); run `graphd doctor`") from error
    return client


def _show_without_daemon(name: str, sentence: str, fields: Mapping[str, object], format: str) -> None:
    if format == "text":
        write(f"{printable(sentence)}\n")
    else:
        write_data(render_data(name, fields, format))
