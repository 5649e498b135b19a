from tests.cases import split_files
from tests.commands.trial import gaps, needs, ran, selected

SUM = split_files("""
--- sum.h
#include <stdio.h>
#include <stdlib.h>
static inline int sum(void) { return 0; }
static inline int mark(const char *name) { return fprintf(fopen(getenv("RAN"), "a"), "%s\\n", name) < 0; }
""")
IN_GOOGLETEST = '#include "../sum.h"\nTEST(Sum, Adds) { sum(); }\n'


@needs("ctest")
@needs("cc")
def test_the_program_that_reaches_a_change_is_run(tmp_path):
    files = SUM | split_files("""
--- CMakeLists.txt
cmake_minimum_required(VERSION 3.20)
project(shop C)
enable_testing()
add_subdirectory(tests)
--- tests/CMakeLists.txt
set(SOURCES adds.c)
add_executable(adds ${SOURCES})
add_executable(other other.c)
add_test(NAME sum.adds+ COMMAND adds)
add_test(NAME other COMMAND other)
--- tests/adds.c
#include "../sum.h"
int main(void) { return sum() + mark("adds"); }
--- tests/other.c
#include "../sum.h"
int main(void) { return mark("other"); }
""")
    assert ran(tmp_path, files, "sum.h::sum") == ["adds"]


def command_for(lists, test):
    [command] = selected(SUM | {"CMakeLists.txt": lists, "tests/sum.cpp": test}, "sum.h::sum")["commands"]
    return command.rpartition("&& ")[2]


def test_a_framework_s_tests_are_chosen_by_name():
    assert command_for("gtest_discover_tests(t)", IN_GOOGLETEST).endswith(
        r"-R 'Sum[/0-9]*\.Adds$|Sum[/0-9]*\.Adds[/<]'"
    )
    assert command_for("add_test(NAME t COMMAND t)", IN_GOOGLETEST).startswith("GTEST_FILTER='Sum.Adds:")
    in_catch = '#include "../sum.h"\nTEST_CASE("adds (a + b)", "[sum]") { sum(); }\n'
    assert command_for("catch_discover_tests(t)", in_catch).endswith(r"-R 'adds \(a \+ b\)'")


def test_with_no_cmake_there_is_a_reason_and_no_command():
    assert "CMakeLists.txt" in gaps(SUM | {"tests/sum.cpp": IN_GOOGLETEST}, "sum.h::sum")["Sum.Adds"]
