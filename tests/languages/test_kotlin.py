"""What the cases in cases/kotlin cannot show."""

import pytest

from graphd.languages.kotlin import KOTLIN
from tests.graphs import graph_of, impact, tier


def test_common_code_depends_on_each_actual_and_platform_code_on_the_expect():
    graph = graph_of(
        {
            "src/commonMain/kotlin/Clock.kt": "expect fun now(): Long\nfun shared() = now()\n",
            "src/jvmMain/kotlin/Clock.kt": "actual fun now(): Long = 1\nfun onJvm() = now()\n",
            "src/jsMain/kotlin/Clock.kt": "actual fun now(): Long = 2\n",
        }
    )
    shared, on_jvm = "src/commonMain/kotlin/Clock.kt::shared", "src/jvmMain/kotlin/Clock.kt::onJvm"
    assert tier(impact(graph, "src/jsMain/kotlin/Clock.kt::now")) == {shared}
    assert tier(impact(graph, "src/jvmMain/kotlin/Clock.kt::now")) == {shared, on_jvm}
    assert tier(impact(graph, "src/commonMain/kotlin/Clock.kt::now")) == {shared, on_jvm}


@pytest.mark.parametrize(
    "code",
    [
        "class A { fun f() {} }",
        "class A {\n  class B\n  private constructor(val a: Int) {\n  }\n}",
        "fun f(a: Any) = when (a) {\n  is String if a.isEmpty() -> 1\n  else -> 2\n}",
        "context(log: Log)\nfun f() {}",
        "fun f(final: Boolean) {\n  while (g() && !final) {\n  }\n}",
        'val price = $$"$5"',
        "val f = g { (a, b): Pair<Int, Int> -> a }",
    ],
)
def test_valid_code_that_the_grammar_rejects_is_no_syntax_error(code):
    assert not KOTLIN.extract(f"{code}\n".encode(), "").syntax_errors


def test_the_stub_parses():
    assert not KOTLIN.library("kotlin").syntax_errors
