"""The command that looks for what keeps graphd from working well here."""

import argparse
import json

from graphd.frontends.cli.options import Subparsers, add_command
from graphd.frontends.cli.output import EXIT_FAILED, EXIT_OK, write, write_data
from graphd.protocol.root import find_root
from graphd.render.words import printable


def add_parsers(subparsers: Subparsers) -> None:
    parser = add_command(subparsers, "doctor", doctor, "check git, the watcher, the cache, files and agent set-up")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def doctor(arguments: argparse.Namespace) -> int:
    from graphd.frontends.cli.checkup import examine

    findings = list(examine(find_root(arguments.root)))
    if arguments.format == "json":
        write_data(json.dumps({"findings": [finding._asdict() for finding in findings]}) + "\n")
    else:
        for finding in findings:
            write(f"{finding.level:<8} {finding.check:<8} {printable(finding.detail)}\n")
            if finding.remedy:
                write(f"{'':<17} fix: {printable(finding.remedy)}\n")
    return EXIT_FAILED if any(finding.level == "problem" for finding in findings) else EXIT_OK
