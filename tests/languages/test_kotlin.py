"""What the cases in cases/kotlin cannot show."""

import pytest

from graphd.languages.kotlin import KOTLIN
from graphd.queries.dead_code import dead_code
from tests.commands.trial import selected
from tests.graphs import ask, graph_of, impact, positions, tier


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


SUM = "package p\nfun add() = 1\n"
JUNIT = "package p\nclass SumTest {\n  @Test\n  fun `adds, or fails`() {\n    add()\n  }\n}\n"
KOTEST = """package p
import io.kotest.core.spec.style.FunSpec
class SumSpec : FunSpec({
  test("adds") { add() }
})
"""


@pytest.mark.parametrize(
    ("build", "source_set", "test", "command"),
    [
        ("build.gradle.kts", "test", JUNIT, "gradle :test --tests 'p.SumTest.adds, or fails'"),
        ("build.gradle.kts", "commonTest", JUNIT, "gradle :jvmTest --tests 'p.SumTest.adds, or fails'"),
        ("build.gradle.kts", "test", KOTEST, "gradle :test --tests p.SumSpec"),
        ("pom.xml", "test", JUNIT, "mvn test '-Dtest=p.SumTest#adds? or fails'"),
    ],
)
def test_the_command_suits_the_build(build, source_set, test, command):
    files = {build: "<project/>", "src/main/kotlin/Sum.kt": SUM, f"src/{source_set}/kotlin/Tests.kt": test}
    assert selected(files, "add")["commands"] == [command]


PARTLY_DEAD = """package p
fun main() { App().go() }
class App : Thread() {
    fun go() = "$shown"
    private val shown get() = 1
    private val option by registered()
    override fun run() {}
    operator fun invoke() {}
    @Scheduled fun nightly() {}
    private fun unused() {}
}
fun configure() {}
fun forgotten() {}
"""


def test_what_something_else_may_run_is_not_dead():
    graph = graph_of({"App.kt": PARTLY_DEAD, "build.gradle.kts": "plugins {\n  application\n}\nconfigure()\n"})
    assert {symbol["name"] for symbol in ask(graph, dead_code, None, 50, [])["dead_code"]} == {"unused", "forgotten"}


def test_a_file_that_ends_in_an_annotation_is_parsed():
    assert "A.a" in positions("A.kt", "class A {\n  fun a() {}\n}\nval b = 1\n@Marked")
