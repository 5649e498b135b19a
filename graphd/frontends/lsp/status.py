"""`graphd/status`: what a status bar shows. It is sent when it changes, to an editor that asked for reports."""

from typing import Literal, TypedDict

from graphd.frontends.lsp.editor import Editor
from graphd.protocol.methods.impact import Changes
from graphd.render.words import as_unicode, first_of, relations_line

State = Literal["indexing", "checking", "fresh", "pending", "failed", "unavailable"]


class Status(TypedDict):
    """The counts are those of the last complete answer, so they hold only while the state is `fresh`."""

    state: State
    detail: str
    root: str
    broken: int
    suspects: int
    changedFiles: int


class StatusReporter:
    def __init__(self, editor: Editor, is_wanted: bool) -> None:
        self.is_wanted = is_wanted
        self._server = editor.server
        root = editor.files.on_disk("").as_uri()
        self._status = Status(state="checking", detail="", root=root, broken=0, suspects=0, changedFiles=0)

    def tell(self, state: State, detail: str = "") -> None:
        self._send({**self._status, "state": state, "detail": as_unicode(detail)})

    def tell_lag(self, answer: Changes) -> None:
        detail = f"{relations_line(answer)}: {first_of(answer['pending_files'])}. {answer.get('recovery_hint', '')}"
        self.tell(answer["graph_freshness"], detail.strip())

    def tell_fresh(self, answer: Changes, broken: int, suspects: int) -> None:
        doubts = {
            "Syntax errors in": answer["syntax_errors"],
            "Could not read": [problem["file_path"] for problem in answer["problems"]],
            "The graph does not hold": answer["unindexed_files"],
        }
        detail = " ".join(f"{why} {first_of(paths)}, so uses may be missing." for why, paths in doubts.items() if paths)
        self._send(
            Status(
                state="fresh",
                detail=as_unicode(detail),
                root=self._status["root"],
                broken=broken,
                suspects=suspects,
                changedFiles=len(answer["file_changes"]),
            )
        )

    def _send(self, status: Status) -> None:
        if self.is_wanted and status != self._status:
            self._server.protocol.notify("graphd/status", status)
        self._status = status
