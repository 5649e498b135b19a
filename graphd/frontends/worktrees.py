"""An empty diff may only mean that the edits were made in another worktree."""

from typing import cast

from graphd.client import Client
from graphd.frontends.calls import call
from graphd.protocol.declarations import AnswerT
from graphd.protocol.methods.control import CHANGED_WORKTREES
from graphd.protocol.root import has_other_worktrees


def with_changed_worktrees(client: Client, answer: AnswerT) -> AnswerT:
    if answer.get("changed_files") != [] or not has_other_worktrees(client.root):
        return answer
    changed = call(client, CHANGED_WORKTREES)["worktrees"]
    return cast(AnswerT, {**answer, "changed_worktrees": changed}) if changed else answer
