"""The command that sets a repository up for coding agents."""

import argparse
import os
import shlex

from graphd.frontends.cli.options import Subparsers, add_command
from graphd.frontends.cli.output import EXIT_OK, write
from graphd.frontends.setup import AGENTS
from graphd.protocol.root import find_root
from graphd.render.words import printable


def add_parsers(subparsers: Subparsers) -> None:
    parser = add_command(
        subparsers,
        "init",
        set_up,
        "set this repository up for Claude Code, Cursor, Codex and other agents",
        examples=("graphd init", "graphd init cursor codex --dry-run", "graphd init --undo"),
    )
    parser.add_argument(
        "agents",
        nargs="*",
        metavar="AGENT",
        help=f"{', '.join(AGENTS)} (default: claude, and each one whose settings are in the root)",
    )
    parser.add_argument("--dry-run", action="store_true", help="show the edits and make none")
    parser.add_argument("--undo", action="store_true", help="take graphd out of the settings (default: of all agents)")
    parser.add_argument("--command", metavar="PATH", help="the graphd that agents start (default: this one's path)")


def set_up(arguments: argparse.Namespace) -> int:
    from graphd.frontends.setup import agents, files, hosts, launch

    if unknown := [name for name in arguments.agents if name not in AGENTS]:
        arguments.parser.error(f"{unknown[0]!r} is no agent; choose from {', '.join(AGENTS)}")
    if arguments.command is not None and os.path.basename(arguments.command) != "graphd":
        arguments.parser.error("--command takes `graphd`, or the path of a program of that name")
    root = find_root(arguments.root)
    chosen = list(dict.fromkeys(arguments.agents or (AGENTS if arguments.undo else agents.likely_agents(root))))
    launcher = None if arguments.undo else [arguments.command] if arguments.command else launch.own_launcher()
    settings = agents.plan(root, chosen, launcher)
    changed = [file for file in settings if file.changed]

    for file in settings:
        _say(*(f"{file.name}: {note}" for note in file.notes))
        if arguments.dry_run:
            _say(*file.diff())
    titles = ", ".join(AGENTS[name] for name in chosen)
    if not changed:
        _say("Nothing to undo." if arguments.undo else f"Nothing to change for {titles}.")
    elif arguments.dry_run:
        _say("Nothing was written.")
    elif launcher is None:
        files.save(changed)
        _say("graphd is out of these settings.")
    else:
        files.save(changed)
        _say(f"Set up for {titles}. Restart the agent, and approve the graphd server when it asks.")
        _say(*(step for name in chosen if (step := hosts.HOSTS[name].next_step)))
        if not arguments.command:
            _say(f"The settings name {shlex.join(launcher)}. To share them, run `graphd init --command graphd`.")
    return EXIT_OK


def _say(*lines: str) -> None:
    write("".join(f"{printable(line)}\n" for line in lines))
