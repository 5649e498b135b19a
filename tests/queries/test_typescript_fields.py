"""What an edit of one TypeScript property changes, and whom that affects."""

import pytest

from graphd.facts.diff import ChangedFile
from graphd.queries.changes import detect
from graphd.queries.page import Page
from tests.graphs import ask, facts_of, graph_of, tier

TYPES = """
export interface User { name: string; note?: string; home: { town?: string; zip?: string } }
export class Row {
  @Column({ wide: false })
  title = 'a'
  @Column()
  size?: number
}
"""
USERS = """
import type { User } from './types'
export const name = (user: User) => user.name
export const note = (user: User) => user.note
export const town = (user: User) => user.home.town
export const noted = (user: User): User => ({ ...user, note: '' })
export const adopt = (stranger: { name: string; home: {} }): User => stranger
"""


def after(old, new):
    diff = [ChangedFile("types.ts", "modified", before=facts_of("types.ts", TYPES), on_disk=True)]
    return ask(graph_of({"types.ts": TYPES.replace(old, new), "use.ts": USERS}), detect, diff, Page(limit=100))


@pytest.mark.parametrize(
    ("old", "new", "changed", "affected"),
    [
        ("note?: string", "note?: string | null", "User.note", {"note", "noted"}),
        ("town?: string", "town?: string | null", "User.home.town", {"town"}),
        ("wide: false", "wide: true", "Row.title", set()),
        ("@Column()", "@Column(1)", "Row.size", set()),
    ],
)
def test_an_edit_changes_one_property_and_affects_its_users(old, new, changed, affected):
    answer = after(old, new)
    assert [symbol["id"] for symbol in answer["changed_symbols"]] == [f"types.ts::{changed}"]
    assert tier(answer) == {f"use.ts::{name}" for name in affected}


def test_a_new_required_property_affects_code_that_hands_on_a_value_of_another_type():
    assert "use.ts::adopt" in tier(after("name: string;", "name: string; age: number;"))
