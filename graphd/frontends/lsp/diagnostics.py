"""Errors at the uses that the working diff has broken, and warnings at suspects, in open and closed files alike."""

import asyncio
from collections import Counter
from contextlib import suppress

from lsprotocol import types

from graphd.frontends.lsp.editor import Editor
from graphd.frontends.lsp.places import Places
from graphd.frontends.lsp.status import StatusReporter
from graphd.protocol.errors import GraphdError
from graphd.protocol.methods.impact import DETECT_CHANGES, BrokenUse, Changes, Problem
from graphd.render.words import as_unicode

MAX_DIAGNOSTICS = 1000

_QUIET_SECONDS = 0.15
_LONGEST_DELAY_SECONDS = 1.5
_RECHECK_SECONDS = 2.0
_STATUS_SECONDS = 5.0
_BROKEN = types.DiagnosticSeverity.Error
_SUSPECT = types.DiagnosticSeverity.Warning


class Diagnostics:
    def __init__(self, editor: Editor, status: StatusReporter) -> None:
        self._editor, self._status = editor, status
        self._changes = editor.changes()
        self._shown: dict[str, list[types.Diagnostic]] = {}
        self._targets: set[str] = set()
        self._obstacle = ""

    async def keep_fresh(self) -> None:
        lagged, idle_seconds = False, _STATUS_SECONDS if self._status.is_wanted else None
        while True:
            # Nothing is published by a commit, or when a lag ends because an edit was undone.
            with suppress(TimeoutError):
                await asyncio.wait_for(
                    self._changes.wait(), _RECHECK_SECONDS if lagged or self._shown else idle_seconds
                )
                self._status.tell("checking")
            await self._wait_for_quiet()
            if self._editor.link.is_connected:
                lagged = not await self._check()
            else:
                self._status.tell("unavailable", self._editor.link.trouble or "No daemon is running.")

    async def _wait_for_quiet(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_DELAY_SECONDS):
                while self._changes.is_set():
                    self._changes.clear()
                    await asyncio.sleep(_QUIET_SECONDS)

    async def _check(self) -> bool:
        """False if the answer lagged."""
        link = self._editor.link
        places, buffers = self._editor.places(), dict(link.buffers)
        try:
            if not (await link.call("ping", start=False))["indexed"]:
                self._status.tell("indexing")
                return False
            answer = await link.ask(DETECT_CHANGES, start=False, depth=1, summary_only=True, limit=MAX_DIAGNOSTICS)
        except GraphdError as error:
            self._status.tell("unavailable", str(error))
            if link.is_connected:  # else the next connection brings a new check
                self._give_up(str(error))
            return True
        if not answer["complete"]:
            self._status.tell_lag(answer)
        if answer.get("graph_freshness") == "failed":  # it may last, and what is shown could never clear
            self._give_up(answer["recovery_hint"])
        elif answer["complete"] and buffers == link.buffers:
            self._obstacle = ""
            self._report(places, answer)
        return answer["complete"]

    def _give_up(self, obstacle: str) -> None:
        if obstacle != self._obstacle:
            self._editor.log(f"no diagnostics: {obstacle}")
        self._obstacle = obstacle
        self._publish({})

    def _report(self, places: Places, answer: Changes) -> None:
        # Half-typed code hides definitions from the parser, so a file in that state raises no new alarm.
        unparsed = set(answer["syntax_errors"])
        graded = [
            (use, severity)
            for uses, severity in ((answer["broken"], _BROKEN), (answer["suspects"], _SUSPECT))
            for use in uses
            if use["target"] in self._targets or _target_path(use) not in unparsed
        ]
        self._targets = {use["target"] for use, _ in graded}
        found: dict[str, list[types.Diagnostic]] = {}
        for use, severity in graded[:MAX_DIAGNOSTICS]:
            in_file = found.setdefault(self._editor.files.uri(use["file_path"]), [])
            if (diagnostic := _diagnostic(places, use, severity)) not in in_file[-1:]:
                in_file.append(diagnostic)
        for problem in answer["problems"]:
            found.setdefault(self._editor.files.uri(problem["file_path"]), []).append(_unread(problem))
        self._publish(found)
        told = Counter(severity for _, severity in graded)
        broken = told[_BROKEN] + answer["broken_count"] - len(answer["broken"])
        self._status.tell_fresh(answer, broken, told[_SUSPECT] + answer["suspect_count"] - len(answer["suspects"]))

    def _publish(self, found: dict[str, list[types.Diagnostic]]) -> None:
        for uri in sorted(self._shown.keys() | found.keys(), key=found.__contains__):
            if found.get(uri) != self._shown.get(uri):
                params = types.PublishDiagnosticsParams(uri, found.get(uri, []))
                self._editor.server.text_document_publish_diagnostics(params)
        self._shown = found


def _target_path(use: BrokenUse) -> str:
    return use["target"].partition("::")[0]


def _diagnostic(places: Places, use: BrokenUse, severity: types.DiagnosticSeverity) -> types.Diagnostic:
    return types.Diagnostic(places.range(use), as_unicode(use["detail"]), severity, code=use["reason"], source="graphd")


def _unread(problem: Problem) -> types.Diagnostic:
    start, message = types.Position(0, 0), as_unicode(f"Uses may be missing from graphd's answers: {problem['error']}")
    severity = types.DiagnosticSeverity.Information
    return types.Diagnostic(types.Range(start, start), message, severity, code="problem", source="graphd")
