"""What the cases of C and C++ cannot say line by line."""

import pytest

from graphd.queries.changes import detect
from graphd.queries.dead_code.liveness import Liveness
from graphd.queries.page import Page
from tests.break_cases import break_case
from tests.cases import Case, split_files
from tests.graphs import ask, graph_of, impact, positions, tier

DRIVER = split_files("""
--- driver.h
struct driver { int (*open)(void); int (*close)(void); };
int start(struct driver *driver);
--- disk.c
#include "driver.h"
static int disk_open(void) { return 0; }
static int disk_close(void) { return 0; }
struct driver disk = { .open = disk_open, .close = &disk_close };
--- driver.c
#include "driver.h"
int start(struct driver *driver) { return driver->open(); }
--- main.c
#include "driver.h"
int main(void) { return start(0); }
""")


def edges(files, target):
    return {entry["id"]: entry["edge"] for entry in impact(graph_of(files), target)["by_depth"].get("1", ())}


def dead_in(files):
    def search(graph):
        liveness = Liveness(graph)
        symbols = (symbol for path in graph.all_paths() for symbol in graph.file(path).named_symbols())
        return {symbol.id for symbol in symbols if liveness.is_dead(symbol)}

    return ask(graph_of(split_files(files)), search)


def test_a_call_through_a_field_reaches_the_functions_stored_in_it():
    assert edges(DRIVER, "disk_open") == {"disk.c::disk": "references", "driver.c::start": "dispatch"}
    assert edges(DRIVER, "disk_close") == {"disk.c::disk": "references"}


def test_a_prototype_and_its_definition_have_the_same_callers():
    assert edges(DRIVER, "driver.h::start") == edges(DRIVER, "driver.c::start") == {"main.c::main": "calls"}
    answer = impact(graph_of(DRIVER), "start")
    assert ([symbol["id"] for symbol in answer["symbols"]], answer["importers"]) == (["driver.c::start"], ["driver.h"])


def test_each_platform_s_definition_has_the_callers():
    files = DRIVER | {"win32/driver.c": DRIVER["driver.c"]}
    assert edges(files, "win32/driver.c::start") == {"main.c::main": "dispatch"}


def test_a_macro_that_may_replace_a_default_has_its_users():
    files = {
        "user.h": "#define LOCK() 1\n",
        "a.c": "#include USER_H\n#ifndef LOCK\n#define LOCK() 0\n#endif\nint go(void) { return LOCK(); }\n",
    }
    assert "a.c::go" in tier(impact(graph_of(files), "user.h::LOCK"))


def test_a_symbol_stands_where_it_is_defined_with_the_macros_ahead_of_it():
    found = positions("a.c", "static int go(void);\n\nNOINLINE\nstatic int go(void) {\n  return 1;\n}\n")["go"]
    assert (found.start_line, found.end_line) == (3, 6)


def test_only_what_nothing_can_reach_is_dead():
    assert dead_in("""
--- util.h
int unused(void);
struct Timer { static const int most = 1; int left() { return most; } };
--- main.cpp
#define _GNU_SOURCE
#include "util.h"
#define RUN(name) run_##name()
enum Mode { FIRST, SECOND };
struct Guard { ~Guard() { release(); } static void release() {} void idle() {} };
struct Registrar { Registrar() {} };
static struct Holder { Registrar registrar; } holder;
const int Timer::most;
static void run_all() {}
static void in_a_string() {}
__attribute__((constructor)) static void early() {}
int unused(void) { return 0; }
int main() { Guard guard; RUN(all); dlsym(0, "in_a_string"); return SECOND + Timer().left(); }
""") == {"util.h::unused", "main.cpp::unused", "main.cpp::Guard.idle"}


def test_what_a_public_header_declares_is_exposed():
    files = {
        "include/zip/zip.h": "int zip_open(void);\n",
        "src/zip.c": '#include "zip/zip.h"\nint zip_open(void) { return 0; }\nint inner(void) { return 0; }\n',
    }
    assert "include/zip/zip.h" in impact(graph_of(files), "zip_open")["exposed"][0]["how"]
    assert not impact(graph_of(files), "inner")["exposed"]


@pytest.mark.parametrize(
    "manifest",
    [
        {"CMakeLists.txt": "find_package(fmt 10 REQUIRED)\n"},
        {"vcpkg.json": '{"dependencies": [{"name": "fmt"}]}'},
        {"conanfile.txt": "[requires]\nfmt/10.2.1\n"},
    ],
    ids=lambda manifest: next(iter(manifest)),
)
def test_a_package_s_users(manifest):
    files = {"a.cpp": '#include <fmt/core.h>\nvoid say() { fmt::print("a"); }\n', "b.cpp": "void rest() {}\n"}
    answer = impact(graph_of(manifest | files), "package:fmt")
    assert (tier(answer) - {"a.cpp"}, answer["importers"]) == ({"a.cpp::say"}, ["a.cpp"])


@pytest.mark.parametrize("text", ["[{", "{}", '[{"file": "a.c"}]'])
def test_a_bad_compilation_database_is_a_problem(text):
    header = "static int go(void) { return 0; }\n"
    files = {"compile_commands.json": text, "a/x.h": header, "b/x.h": header, "m.c": '#include "x.h"\nint n = go();\n'}
    answer = impact(graph_of(files), "a/x.h::go")
    assert [problem["file_path"] for problem in answer["problems"]] == ["compile_commands.json"]
    assert tier(answer) == {"m.c::n"}


@pytest.mark.parametrize(
    "edited",
    [
        "--- a.c\nDEFINE_GETTER(width, «1→2»)\n",
        "--- a.c\n#if «WIDE→NARROW»\nint go(void) { return 0; }\n#endif\n",
        "--- a.hpp\ninline int only_for_others() { return «1→2»; }\n",
        '--- a.cpp\nstruct Name { Name(const char*) { «1→2»; } };\nvoid f(const Name&) {}\nint main() { f("a"); }\n',
    ],
)
def test_what_has_users_that_no_name_shows_has_some_risk(edited):
    case = break_case(Case("c", "", split_files(edited)))
    assert ask(graph_of(case.after.files), detect, case.diff(), Page())["risk"] != "NONE"


@pytest.mark.parametrize(("copy", "listed_as"), [("", "broken"), ("BEGIN(class) Registry ] { };", "suspects")])
def test_a_copy_that_cannot_be_read_may_stand_in_for_a_deleted_header(copy, listed_as):
    files = {"src/registry.h (deleted)": "class Registry {};\n", "all.h": f"Registry* current();\n{copy}\n"}
    case = break_case(Case("c", "", files))
    answer = ask(graph_of(case.after.files), detect, case.diff(), Page())
    assert [name for name in ("broken", "suspects") if any(one["line"] == 1 for one in answer[name])] == [listed_as]
