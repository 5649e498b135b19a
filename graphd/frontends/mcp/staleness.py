"""Warnings that the agent is about to trust something stale. A session gets each kind once."""

import contextlib
import threading
from collections.abc import Callable
from pathlib import Path

import graphd
from graphd.client import Client
from graphd.frontends.calls import call
from graphd.protocol.methods.control import CHECK_BUILDS, PING, BuildRecord
from graphd.render.words import printable

PACKAGE = Path(graphd.__file__).parent
CHECK_SECONDS = 5.0


class StalenessWarnings:
    def __init__(self, root: Path, started_at: float) -> None:
        self._root = root
        self._started_at = started_at
        self._checks: list[Callable[[Client], str]] = [_stale_builds, self._stale_source]
        self._lock = threading.Lock()

    def take(self) -> list[str]:
        """The warnings that are due now. A check that fails is tried again next time, and never fails a call."""
        warnings = []
        for check in list(self._checks):
            with contextlib.suppress(Exception), Client(self._root, start=False, timeout=CHECK_SECONDS) as client:
                warning = check(client)
                with self._lock:  # tool calls run side by side
                    if warning and check in self._checks:
                        self._checks.remove(check)
                        warnings.append(warning)
        return warnings

    def _stale_source(self, client: Client) -> str:
        checkout = PACKAGE.parent
        if checkout.name in ("site-packages", "dist-packages") or not (checkout / "pyproject.toml").is_file():
            return ""
        edited_at = max(file.stat().st_mtime for file in PACKAGE.rglob("*.py"))
        if edited_at > self._started_at:
            running, remedy = "this MCP server", "Run `graphd stop`, then restart the MCP server."
        elif edited_at > call(client, PING)["started_at"]:
            running, remedy = "the daemon", "Run `graphd stop`; the next call starts it again."
        else:
            return ""
        return f"warning: graphd is running stale code: its source in {checkout} is newer than {running}. {remedy}"


def _stale_builds(client: Client) -> str:
    builds = call(client, CHECK_BUILDS)["builds"]
    return "\n".join(_build_warning(build) for build in builds if build["state"] in ("stale", "missing"))


def _build_warning(build: BuildRecord) -> str:
    no_output = " (it has no output)" if build["state"] == "missing" else ""
    clean_up = ", and remove its orphans with `graphd ensure --clean`" if build["orphans"] else ""
    return printable(
        f"warning: the build {build['name']} is stale{no_output}. "
        f"Before you run or test its output, rebuild it with `{build['command']}`{clean_up}."
    )
