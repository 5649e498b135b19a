import asyncio
import os
import signal

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from graphd.languages import reader_for
from tests.editors.bakery import BREAD, FILES, OVEN, OVEN_RENAMED, TOAST
from tests.editors.session import EditorSession, soon, span

pytestmark = pytest.mark.asyncio

HEAT = "oven.py", 0, 5


async def test_navigation_follows_the_buffers_of_this_editor_alone(project, edit):
    bakery = project(FILES)
    editor = await edit(bakery)
    oven, bread = editor.uri("oven.py"), editor.uri("bread.py")
    assert await editor.definition("bread.py", 5, 29) == [(oven, 0, 4, 8)]
    assert await editor.definition("bread.py", 4, 10) == []
    assert await editor.definition("../outside.py", 0, 0) == []
    assert await editor.references(*HEAT) == [
        (bread, 0, 23, 27),
        (bread, 5, 28, 32),
        (oven, 9, 15, 19),
        (oven, 9, 27, 31),
    ]
    [found] = await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams("stone"))
    assert (found.name, found.location.uri, span(found.location.range)) == ("StoneOven", oven, (12, 6, 15))
    outgoing = await editor.outgoing(await editor.item("bread.py", 4, 0))
    assert [(call.to.name, span(call.from_ranges[0])) for call in outgoing] == [
        ("Oven", (5, 11, 15)),
        ("bake", (5, 19, 23)),
        ("heat", (5, 28, 32)),
    ]

    heat = await editor.item(*HEAT)
    editor.type("till.py", TOAST)
    assert await editor.callers(heat) == {"loaf", "bake", "toast"}
    assert "till.py::toast" not in bakery.callers("oven.py::heat")
    editor.type("till.py", TOAST + "heat(1)\n")
    top_level = next(call.from_ for call in await editor.incoming(heat) if call.from_.name == "till.py")
    assert [span(each) for call in await editor.outgoing(top_level) for each in call.from_ranges] == [(5, 0, 4)]
    editor.close("till.py")
    assert await editor.callers(heat) == {"loaf", "bake"}
    assert not editor.client.messages


@pytest.mark.parametrize(("encoding", "unit"), [("utf-8", 1), ("utf-16", 2), ("utf-32", 4)])
async def test_positions_count_in_the_agreed_units(project, edit, encoding, unit):
    before = 'crème = "🥐é\u2028" + '
    text = f"from oven import heat\r\n\f\r\n{before}heat(1) + heat(2)\r\n"
    bakery = project(FILES | {"oven.py": "\ufeff" + OVEN, "pâte à choux.py": text})
    (link := bakery.root.parent / "link").symlink_to(bakery.root)
    editor = await edit(bakery, encoding=encoding, folder=link)
    assert editor.offers.position_encoding == encoding
    start = len(before.encode(encoding if unit == 1 else f"{encoding}-le")) // unit
    for path in ("pâte à choux.py", "unsaved 🥐.py"):
        if path.startswith("unsaved"):
            editor.type(path, text)
        uses = [each[1:] for each in await editor.references(path, 2, start) if each[0] == editor.uri(path)]
        assert uses == [(0, 17, 21), (2, start, start + 4), (2, start + 10, start + 14)]
        assert await editor.definition(path, 2, start + 3) == [(editor.uri("oven.py"), 0, 4, 8)]
        assert await editor.definition(path, 2, start - 1) == []


SOURCES = {
    "a.ts": "export function heat() {}\nexport function bake() { heat(); }\n",
    "a.js": "export function heat() {}\nexport function bake() { heat(); }\n",
    "a.go": "package a; func heat() {}\nfunc bake() { heat() }\n",
    "src/lib.rs": "fn heat() {}\nfn bake() { heat(); }\n",
    "A.java": "class A { void heat() {}\nvoid bake() { heat(); } }\n",
}


async def test_every_language_has_a_call_hierarchy(project, edit):
    sources = {path: text for path, text in SOURCES.items() if reader_for(path)}
    editor = await edit(project(sources))
    for path, text in sources.items():
        defined, called = (line.index("heat") for line in text.splitlines())
        heat = await editor.item(path, 1, called)
        assert (heat.uri, span(heat.selection_range)) == (editor.uri(path), (0, defined, defined + 4))
        [call] = await editor.incoming(heat)
        assert (call.from_.name, span(call.from_ranges[0])) == ("bake", (1, called, called + 4))
        assert [each.to.name for each in await editor.outgoing(call.from_)] == ["heat"]


async def test_lenses_and_calls_own_up_to_lag(project, edit):
    bakery = project(FILES)
    editor = await edit(bakery)
    lenses = await editor.lenses("oven.py")
    assert [(lens.range.start.line, lens.command) for lens in lenses] == [(at, None) for at in (0, 4, 5, 8, 12, 13)]
    assert await editor.title(lenses[0]) == "2 dependents, 1 test"
    assert await editor.title(lenses[3]) == "2 dependents, 1 test, 1 possible use"
    heat = await editor.item(*HEAT)

    await soon(lambda: editor.refreshes)
    bakery.call("pause")
    bakery.write({"till.py": TOAST})
    assert await editor.title(lenses[0]) == "2 dependents, 1 test; relations: pending (1 files)"
    assert all("relations: pending" in call.from_.detail for call in await editor.incoming(heat))
    assert "till.py" in editor.client.messages[-1].message

    editor.refreshes = 0
    bakery.call("resume")
    await soon(lambda: editor.refreshes)
    command = (await editor.client.code_lens_resolve_async(lenses[0])).command
    assert command.title == "3 dependents, 1 test"
    await editor.client.workspace_execute_command_async(types.ExecuteCommandParams(command.command, command.arguments))
    assert "till.py:5 toast" in editor.client.messages[-1].message


async def test_diagnostics_come_and_go(project, edit):
    bakery = project(FILES)
    editor = await edit(bakery)
    editor.type("oven.py", OVEN_RENAMED)
    await soon(lambda: editor.warnings("bread.py"))
    assert editor.warnings("bread.py")[0] == (0, 23, 27)
    assert [each[0] for each in editor.warnings("bread.py")] == [0, 5]
    editor.type("bread.py", BREAD.replace("heat", "fire"))
    await soon(lambda: not editor.warnings("bread.py"))

    editor.close("oven.py")
    editor.close("bread.py")
    bakery.call("pause")
    bakery.write({"till.py": TOAST.replace("from oven import heat", "heat = print")})
    editor.type("oven.py", OVEN_RENAMED)
    await asyncio.sleep(1)
    assert not editor.warnings("bread.py")
    bakery.call("resume")
    await soon(lambda: editor.warnings("bread.py"))
    bakery.write({"oven.py": OVEN_RENAMED})
    bakery.commit()
    await soon(lambda: not editor.warnings("bread.py"))


async def test_a_suspect_in_a_file_that_is_no_code_is_a_warning_and_a_broken_use_an_error(project, edit):
    editor = await edit(project(FILES | {"jobs.yaml": "\N{BREAD}: oven.heat\n"}))
    editor.type("oven.py", OVEN_RENAMED)
    await soon(lambda: editor.warnings("jobs.yaml") and editor.warnings("bread.py"))
    assert editor.warnings("jobs.yaml") == [(0, 9, 13)]  # in UTF-16, where the bread takes two units
    suspect, broken = (editor.client.diagnostics[editor.uri(path)][0] for path in ("jobs.yaml", "bread.py"))
    assert (suspect.severity, broken.severity) == (types.DiagnosticSeverity.Warning, types.DiagnosticSeverity.Error)
    assert broken.message == "`heat` is now called `fire`."
    editor.type("jobs.yaml", "call: oven.fire\n")
    await soon(lambda: not editor.warnings("jobs.yaml"))


async def test_the_first_index_has_a_progress_bar(project, edit):
    crumbs = {f"crumbs/{number}.py": f"def crumb_{number}(): ...\n" * 30 for number in range(300)}
    bakery = project(FILES | crumbs, start=False).start(settle=False)
    bakery.call("pause")
    editor = await edit(bakery)
    await soon(lambda: any(len(reports) > 1 for reports in editor.client.progress_reports.values()))
    [reports] = editor.client.progress_reports.values()
    bakery.call("resume")
    await soon(lambda: reports[-1].kind == "end")
    assert reports[0].kind == "begin"
    assert any("of 304 files" in report.message for report in reports[1:-1])


async def test_it_starts_the_daemon_and_outlives_it(project, edit):
    bakery = project(FILES, start=False)
    editor = await edit(bakery)
    editor.type("till.py", TOAST)
    await editor.lenses("oven.py")
    bakery.settle()
    heat = await editor.item(*HEAT)
    os.kill(bakery.call("ping")["pid"], signal.SIGKILL)
    await editor.callers(heat)
    bakery.connect().call("find_symbols", query="heat", require_fresh=True)
    assert await editor.callers(heat) == {"loaf", "bake", "toast"}

    assert bakery.run("stop").returncode == 0
    await asyncio.sleep(4)
    assert not bakery.locations.socket.exists()


async def test_failures_are_not_empty_answers(project, edit):
    bakery = project(FILES | {"graphd.toml": "nonsense = 1\n"}, start=False)
    editor = await edit(bakery)
    with pytest.raises(JsonRpcException, match="nonsense"):
        await editor.item(*HEAT)
    bakery.write({"graphd.toml": None})
    bakery.start()
    editor.type("till.py", TOAST + "#" * (17 << 20))
    await editor.callers(await editor.item(*HEAT))
    assert "till.py: its buffer was not taken" in editor.client.messages[-1].message


async def test_it_offers_only_what_is_wanted(project, edit):
    offers = (await edit(project(FILES), options={"definition": False, "references": False})).offers
    assert offers.call_hierarchy_provider
    assert not (offers.definition_provider or offers.references_provider)
    assert not (offers.hover_provider or offers.completion_provider or offers.rename_provider)


async def test_an_unknown_option_is_refused_by_name(project):
    editor = EditorSession(project(FILES, start=False))
    try:
        with pytest.raises(JsonRpcInvalidParams, match="'codelens'"):
            await editor.start(options={"codelens": False})
    finally:
        editor.client.exit(None)
        await editor.client.stop()


async def test_reports_count_unsaved_text_and_the_status_follows_a_lag(project, edit):
    bakery = project(FILES)
    editor = await edit(bakery, options={"reports": True})
    ask = editor.client.protocol.send_request_async
    assert not editor.offers.execute_command_provider.commands
    await soon(lambda: editor.status("state", "changedFiles") == ("fresh", 0))
    editor.type("oven.py", OVEN.replace("def heat", "def fire"))
    await soon(lambda: editor.status("state", "broken") == ("fresh", 3))
    assert "3 broken uses" in (await ask("graphd/page", {})).html
    at_call = {"textDocument": {"uri": editor.uri("test_bread.py")}, "position": {"line": 4, "character": 12}}
    assert (await ask("graphd/page", at_call)).ids == ["bread.py::loaf"]
    chosen = await ask("graphd/tests", {})
    assert [(test.name, test.uri, test.line) for test in chosen.tests] == [
        ("test_loaf", editor.uri("test_bread.py"), 3)
    ]
    assert "test_bread.py" in chosen.commands[0] and chosen.notes == []

    bakery.run("pause")
    bakery.write({"till.py": TOAST})
    await soon(lambda: editor.status("state") == ("pending",))
    assert "till.py" in editor.status("detail")[0] and "pending" in (await ask("graphd/tests", {})).notes[0]
    assert "may miss changes" in (await ask("graphd/page", {"ids": ["oven.py::fire"]})).html
