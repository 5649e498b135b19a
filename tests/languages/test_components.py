"""Components: positions, what an edit changes, dead code, and markup that is damaged or made at random."""

import os
import random

import pytest

from graphd.facts.keys import split_keys
from graphd.facts.names import anchor
from graphd.languages import reader_for
from graphd.queries.changes import detect
from graphd.queries.dead_code import dead_code
from graphd.queries.find import find_symbols
from graphd.queries.page import Page
from tests.break_cases import BreakCase
from tests.cases import Case
from tests.graphs import ask, export, facts_of, graph_of, impact, positions, tier

ROUNDS = int(os.environ.get("GRAPHD_TEST_ROUNDS", "1"))
NUXT = {"package.json": '{"private": true, "dependencies": {"nuxt": "3"}}'}
SPELLED_PIECES = """
    < > </ /> { } {{ }} " ' ` ${ = / \\ ( ) , ; é <!-- --> --- <p> </p> <Row <my-row </Row> <> </> <a.b <br>
    <template> </template> <script> </script> <style> v-bind(a) setup lang="ts" generic="T" v-pre is:raw &amp;
    v-if="a" v-else v-else-if="b" v-for="(a,b)·in·c" v-for=" #default="{a}" :a="b" :[a]="b" :a @a-b="c" v-model="a"
    {#if {:else} {:else·if {/if} {#each as {/each} {#await then {:then {:catch {/await} {#snippet {/snippet} {@const
    {@render {...a} {a} let:a bind:a on:a use:a a a-b $a => a.map(b=> // /* */ $: export default let const import
    defineProps<{a:1}>() defineProps([ defineModel( withDefaults( defineExpose({a}) $props() props: methods:{ data(){
    defineStore("a",{ components:{ mixins:[ watch:{ ...mapState(a,[ __tag( interface·Props{} ref="a"
"""
PIECES = ["\n", "\n", *(piece.replace("·", " ") for piece in SPELLED_PIECES.split())]


def changes(before, after):
    return ask(graph_of(after), detect, BreakCase(before, Case("typescript", "", after), {}).diff(), Page(limit=100))


def test_symbols_and_sites_have_the_lines_and_columns_of_the_file():
    text = '<template>\n  <p title="é">{{ total() }}</p>\n</template>\n<script setup>\nfunction total() {}\n</script>\n'
    found, graph = positions("A.vue", text), graph_of({"A.vue": text})
    assert found["default"][:2] == (1, 6)
    assert found["total"][:4] == (5, 5, 5, len("function "))
    [use] = ask(graph, lambda graph: graph.uses(graph.file("A.vue"), "total"))
    assert [(site.offset, site.column) for site in use.sites.unpack()] == [(1, len('  <p title="é">{{ '.encode()))]


@pytest.mark.parametrize(("old", "new"), [("Hello", "Goodbye"), ("red", "blue"), ("start()", "start(1)")])
def test_any_edit_of_a_child_reaches_its_parents_and_their_tests(old, new):
    child = "<script setup>const a = start()</script>\n<template>Hello</template>\n<style>p {color: red}</style>"
    files = {
        "Child.vue": child,
        "Parent.vue": "<script setup>import Child from './Child.vue'</script><template><Child /></template>",
        "parent.test.ts": "import Parent from './Parent.vue'\ntest('shows', () => mount(Parent))",
    }
    answer = changes(files, {**files, "Child.vue": child.replace(old, new)})
    assert "Parent.vue::default" in tier(answer) | tier(answer, 2)
    assert any(name.startswith("parent.test.ts::") for depth in (2, 3) for name in tier(answer, depth))


@pytest.mark.parametrize(
    ("package", "path"),
    [
        *(("nuxt", path) for path in ("app.vue", "error.vue", "layouts/wide.vue", "app/pages/[id].vue")),
        ("@sveltejs/kit", "src/routes/(shop)/+layout@.svelte"),
        ("astro", "src/pages/index.astro"),
    ],
)
def test_what_the_framework_loads_is_exposed_and_never_dead(package, path):
    files = {
        "package.json": f'{{"private": true, "dependencies": {{"{package}": "1"}}}}',
        path: "<template>a</template>",
    }
    answer = changes(files, {**files, path: "<template>b</template>"})
    assert answer["risk"] != "NONE"
    assert [entry["id"] for entry in answer["exposed"]] == [f"{path}::default"]
    assert not ask(graph_of(files), dead_code, None, 100, ())["dead_code"]


def test_what_no_markup_uses_is_dead():
    files = {
        **NUXT,
        "app.vue": "<script setup>function a() {}\nfunction idle() {}</script><template><Used :a /></template>",
        "components/Used.vue": "<template>{{ live() }}</template>",
        "components/Unused.vue": "<template>{{ stale() }}</template>",
        "nuxt.config.ts": "export default { hooks: { resolve: () => './mocks/editor' } }",
        "mocks/editor.ts": "export class Editor {}",
        "utils/text.ts": "export function live() {}\nexport function stale() {}",
    }
    dead = [symbol["id"] for symbol in ask(graph_of(files), dead_code, None, 100, ())["dead_code"]]
    assert dead == ["app.vue::idle", "components/Unused.vue::default", "utils/text.ts::stale"]


@pytest.mark.parametrize(
    "text",
    [
        '<template lang="pug">p {{ tidy(1) }}</template>',
        '<script lang="coffee">tidy 1</script>',
        "<template>{{ tidy( }}</template>",
        '<template><p data-action="tidy" /></template>',
    ],
)
def test_what_is_not_read_as_code_is_a_mention(text):
    answer = impact(graph_of({"a.ts": "export function tidy() {}", "A.vue": text}), "a.ts::tidy")
    assert [site["file_path"] for site in answer["mentions"][0]["sites"]] == ["A.vue"]


def test_a_component_is_mentioned_by_its_files_name():
    files = {"Chart.astro": "<svg />", "post.mdx": "import Chart from './Chart.astro'", "notes.yml": "a: default"}
    answer = changes(files, {**files, "Chart.astro": "<canvas />"})
    assert {site["file_path"] for group in answer["mentions"] for site in group["sites"]} == {"post.mdx"}
    assert answer["risk"] != "NONE"


def test_a_component_is_found_and_asked_about_by_its_files_name():
    graph = graph_of({"ui/TagList.vue": "<template />", "ui/TagList.test.ts": "describe('TagList', () => {})"})
    assert [symbol["id"] for symbol in impact(graph, "TagList")["symbols"]] == ["ui/TagList.vue::default"]
    assert "ui/TagList.vue::default" in [symbol["id"] for symbol in ask(graph, find_symbols, "tag list", 5)["symbols"]]


def test_an_expression_with_an_error_spoils_no_other():
    text = "<script setup>function total() {}</script><template>{{ `( }}<p v-if='(' />\n{{ total() }}</template>"
    assert facts_of("A.vue", text).syntax_errors
    assert [edge["line"] for edge in export(graph_of({"A.vue": text}))["edges"]] == [2]


@pytest.mark.parametrize("path", ["A.vue", "A.svelte", "A.astro"])
def test_random_markup_gives_facts_that_stay_within_the_file_and_its_names(path):
    rng = random.Random(path)
    for _ in range(400 * ROUNDS):
        pieces = [
            piece.replace("_", " ", "__" not in piece and 9) for piece in rng.choices(PIECES, k=rng.randrange(40))
        ]
        text = rng.choice(["", "<template>", "<script>", "<script setup>", "---\n"]) + rng.choice(["", " "]).join(
            pieces
        )
        whole, names = export(graph_of({path: text})), reader_for(path).names(text.encode())
        lines = [*(symbol["end_line"] for symbol in whole["symbols"]), *(edge["line"] for edge in whole["edges"])]
        assert all(1 <= line <= text.count("\n") + 1 for line in lines), text
        assert all(anchor(key[1:]) in names for key in split_keys(facts_of(path, text).keys)), text


@pytest.mark.parametrize("path", ["A.vue", "A.svelte", "A.astro"])
@pytest.mark.parametrize("piece", ["<p>", "<p v-if='a'>", "{#if a}", "{a && <b>", "{", "{{", "<a b='", "</a>", "<!--"])
def test_deep_or_unclosed_markup_is_read(path, piece):
    assert "default" in positions(path, "<template>" + piece * 1500)


def test_a_request_in_markup_stands_on_its_own_line():
    files = {
        **NUXT,
        "server/api/items.get.ts": "export default defineEventHandler(() => [])",
        "app.vue": "<script setup></script>\n<template>\n<p @click=\"$fetch('/api/items')\" />\n</template>",
    }
    edges = [edge for edge in export(graph_of(files))["edges"] if edge["kind"] == "requests"]
    assert [(edge["source"], edge["line"]) for edge in edges] == [("app.vue::default", 3)]
