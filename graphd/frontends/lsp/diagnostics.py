"""Warnings at the uses that the working diff has broken, in open and closed files alike."""

import asyncio
from contextlib import suppress

from lsprotocol import types

from graphd.frontends.lsp.editor import Editor
from graphd.frontends.lsp.places import Places
from graphd.protocol.errors import GraphdError
from graphd.protocol.methods.impact import DETECT_CHANGES, BrokenUse, Changes
from graphd.render.words import dotted_name

MAX_DIAGNOSTICS = 1000

_QUIET_SECONDS = 0.15
_LONGEST_DELAY_SECONDS = 1.5
_RECHECK_SECONDS = 2.0
_MESSAGES = {
    "deleted": "`{name}` was deleted or renamed in {path}",
    "signature": "this call does not fit the new signature of `{name}` in {path}",
}


class Diagnostics:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._changes = editor.changes()
        self._shown: dict[str, list[types.Diagnostic]] = {}
        self._targets: set[str] = set()
        self._obstacle = ""

    async def keep_fresh(self) -> None:
        lagged = False
        while True:
            # Nothing is published by a commit, or when a lag ends because an edit was undone.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changes.wait(), _RECHECK_SECONDS if lagged or self._shown else None)
            await self._wait_for_quiet()
            if self._editor.link.is_connected:
                lagged = not await self._check()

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
                return False
            answer = await link.ask(DETECT_CHANGES, start=False, depth=1, summary_only=True, limit=MAX_DIAGNOSTICS)
        except GraphdError as error:
            if link.is_connected:  # else the next connection brings a new check
                self._give_up(str(error))
            return True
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
        uses = [use for use in answer["broken"] if use["target"] in self._targets or _target_path(use) not in unparsed]
        self._targets = {use["target"] for use in uses}
        found: dict[str, list[types.Diagnostic]] = {}
        for use in uses:
            in_file = found.setdefault(self._editor.files.uri(use["file_path"]), [])
            if (diagnostic := _diagnostic(places, use)) not in in_file[-1:]:
                in_file.append(diagnostic)
        self._publish(found)

    def _publish(self, found: dict[str, list[types.Diagnostic]]) -> None:
        for uri in sorted(self._shown.keys() | found.keys(), key=found.__contains__):
            if found.get(uri) != self._shown.get(uri):
                params = types.PublishDiagnosticsParams(uri, found.get(uri, []))
                self._editor.server.text_document_publish_diagnostics(params)
        self._shown = found


def _target_path(use: BrokenUse) -> str:
    return use["target"].partition("::")[0]


def _diagnostic(places: Places, use: BrokenUse) -> types.Diagnostic:
    name = dotted_name(use["target"])
    spellings = name.split(".")[::-1]  # a constructor is called by its class's name
    return types.Diagnostic(
        range=places.range(places.find(use["file_path"], spellings, use["line"], use["line"])),
        message=_MESSAGES[use["reason"]].format(name=name, path=_target_path(use)),
        severity=types.DiagnosticSeverity.Warning,
        code=use["reason"],
        source="graphd",
    )
