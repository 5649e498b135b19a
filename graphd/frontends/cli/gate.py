"""`graphd changes --fail-on`: whether a change may pass. What cannot be judged does not pass."""

import argparse

from graphd.frontends.cli.answers import show
from graphd.frontends.cli.declared import ask
from graphd.frontends.cli.output import EXIT_FAILED, EXIT_OK, complain
from graphd.protocol.methods.impact import DETECT_CHANGES, Changes
from graphd.render.words import counted, missing_paths, relations_line

RISKS = ("low", "medium", "high", "critical")
CONDITIONS = ("broken", "suspect", *RISKS, "unknown")


def add_gate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fail-on",
        action="append",
        type=str.lower,
        choices=CONDITIONS,
        help="exit 1 on broken uses, suspects too, or this risk or higher; always on lag or a missing path; repeatable",
    )
    parser.set_defaults(run=_report_changes)


def _report_changes(arguments: argparse.Namespace) -> int:
    answer = ask(DETECT_CHANGES, arguments)
    show(DETECT_CHANGES, answer, arguments.format)
    if not arguments.fail_on:
        return EXIT_OK
    if found := objections(answer, arguments.fail_on):
        complain(f"the change fails --fail-on: {'; '.join(found)}")
        return EXIT_FAILED
    if answer["risk"] == "UNKNOWN":
        complain(f"the risk is UNKNOWN ({answer['risk_reason']}); add --fail-on unknown to fail on that")
    return EXIT_OK


def objections(answer: Changes, conditions: list[str]) -> list[str]:
    """Why the change fails the gate; empty if it passes."""
    found = []
    if not answer["complete"]:
        found.append(f"the answer lags ({relations_line(answer)})")
    if "missing_paths" in answer:
        found.append(missing_paths(answer))
    if "suspect" in conditions and answer["suspect_count"]:
        found.append(counted(answer["suspect_count"], "suspect"))
    if {"broken", "suspect"}.intersection(conditions) and answer["broken_count"]:
        found.append(counted(answer["broken_count"], "broken use"))
    risk = answer["risk"].lower()
    conditions_met = RISKS[: RISKS.index(risk) + 1] if risk in RISKS else (risk,)
    if any(condition in conditions_met for condition in conditions):
        found.append(f"the risk is {answer['risk']}")
    return found
