"""What a diff means for a documented function, in each language."""

import pytest

from graphd.facts.diff import ChangedFile
from graphd.queries.changes import detect
from graphd.queries.page import Page
from tests.graphs import ask, facts_of, graph_of

# The path, the text around the members, two members, and a file that uses the first.
SAMPLES = {
    "python": (
        "kiln.py",
        "class Kiln:\n%s",
        "    # Heats.\n    # Slowly.\n    def fire(self): ...\n\n",
        "    # Rests.\n    def cool(self): ...\n\n",
        {"use.py": "from kiln import Kiln\ndef go():\n    Kiln().fire()\n"},
    ),
    "typescript": (
        "kiln.ts",
        "export class Kiln {\n%s}\n",
        "  /**\n   * Heats.\n   */\n  fire() {}\n\n",
        "  // Rests.\n  cool() {}\n\n",
        {"use.ts": 'import { Kiln } from "./kiln";\nfunction go() { new Kiln().fire(); }\n'},
    ),
    "go": (
        "kiln.go",
        "package p\n\ntype Kiln struct{}\n\n%s",
        "// Heats.\nfunc (k Kiln) fire() {}\n\n",
        "// Rests.\nfunc (k Kiln) cool() {}\n\n",
        {"use.go": "package p\nfunc run(k Kiln) { k.fire() }\n"},
    ),
    "rust": (
        "src/kiln.rs",
        "pub struct Kiln;\nimpl Kiln {\n%s}\n",
        "    /// Heats.\n    #[inline]\n    pub fn fire(&self) {}\n\n",
        "    /// Rests.\n    pub fn cool(&self) {}\n\n",
        {"src/lib.rs": "mod kiln;\nfn go(k: kiln::Kiln) { k.fire() }\n"},
    ),
    "java": (
        "Kiln.java",
        "class Kiln {\n%s}\n",
        "    /** Heats. */\n    void fire() {}\n\n",
        "    /** Rests. */\n    void cool() {}\n\n",
        {"Use.java": "class Use { void go(Kiln k) { k.fire(); } }\n"},
    ),
}
each_language = pytest.mark.parametrize("language", SAMPLES)


def after_keeping(language, *kept):
    path, around, *members, others = SAMPLES[language]
    text = around % "".join(members[each] for each in kept) if kept else None
    before = facts_of(path, around % "".join(members))
    kind = "modified" if kept else "deleted"
    changed = ChangedFile(
        path=path, kind=kind, previous_path=None, before=before, after=None, on_disk=True, indexed=True
    )
    return ask(graph_of({**others, path: text}), detect, [changed], Page())


@each_language
def test_a_method_moves_with_its_comment(language):
    assert after_keeping(language, 1, 0)["changed_symbols"] == []


@each_language
def test_a_deleted_method_takes_its_comment_along_and_breaks_its_caller(language):
    answer = after_keeping(language, 1)
    assert [(each["name"], each["change"]) for each in answer["changed_symbols"]] == [("fire", "deleted")]
    assert {each["file_path"] for each in answer["broken"]} == set(SAMPLES[language][-1])


@each_language
def test_a_deleted_file_breaks_its_users(language):
    assert {each["file_path"] for each in after_keeping(language)["broken"]} == set(SAMPLES[language][-1])


def test_overloads_may_change_places():
    first, second = "  void fire(int heat) {}\n", "  void fire(String ware) {}\n"
    before = facts_of("Kiln.java", f"class Kiln {{\n{first}{second}}}\n")
    changed = ChangedFile(
        path="Kiln.java", kind="modified", previous_path=None, before=before, after=None, on_disk=True, indexed=True
    )
    graph = graph_of({"Kiln.java": f"class Kiln {{\n{second}{first}}}\n"})
    assert ask(graph, detect, [changed], Page())["changed_symbols"] == []


@pytest.mark.parametrize(
    "around, member",
    [
        ("class K {\n%s}", "  %s = () => 1;\n"),
        ("interface K {\n%s}", "  %s?(): void;\n"),
        ("let K = {\n%s}", "  %s() {},\n"),
    ],
)
def test_a_new_member_and_its_separator_leave_the_owner_unmodified(around, member):
    before = facts_of("k.ts", around % (member % "a"))
    changed = ChangedFile(
        path="k.ts", kind="modified", previous_path=None, before=before, after=None, on_disk=True, indexed=True
    )
    graph = graph_of({"k.ts": around % (member % "a" + member % "b")})
    assert [each["id"] for each in ask(graph, detect, [changed], Page())["changed_symbols"]] == ["k.ts::K.b"]
