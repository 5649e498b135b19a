"""The real runs take their plugins and JUnit from Debian's packages, so they need no network."""

from pathlib import Path

import pytest

from tests.cases import split_files
from tests.commands.trial import gaps, needs, ran, selected

REPOSITORY = Path("/usr/share/maven-repo")
needs_debians_jars = pytest.mark.skipif(
    not all((REPOSITORY / path).exists() for path in ("org/apache/maven/surefire", "org/junit/jupiter")),
    reason="it needs junit5, libsurefire-java, libmaven-compiler-plugin-java and libmaven-resources-plugin-java",
)
SUM = """package p;
public class Sum { public static void add() {} }
class Log {
    public static void mark(String name) throws Exception {
        try (var log = new java.io.FileWriter(System.getenv("RAN"), true)) { log.write(name + "\\n"); }
    }
}
"""
JUNIT_5 = """package p;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
class FiveTest {
    @Test void adds() throws Exception { Sum.add(); Log.mark("plain"); }
    @Test void addsMore() throws Exception { Log.mark("unrelated"); }
    @ParameterizedTest @org.junit.jupiter.params.provider.ValueSource(ints = {1, 2})
    void each(int n) throws Exception { Sum.add(); Log.mark("each" + n); }
    @Nested class Inner {
        @Test void deep() throws Exception { Sum.add(); Log.mark("nested"); }
        @Test void other() throws Exception { Log.mark("unrelated"); }
    }
}
"""
JUNIT_4 = """package p;
import org.junit.runners.Parameterized;
@org.junit.runner.RunWith(Parameterized.class)
public class FourIT {
    @Parameterized.Parameters public static Object[] rows() { return new Object[] {1, 2}; }
    @Parameterized.Parameter public int n;
    @org.junit.Test public void adds() throws Exception { Sum.add(); Log.mark("four" + n); }
    @org.junit.Test public void addsMore() throws Exception { Log.mark("unrelated"); }
}
"""
JUPITER = "org.junit.jupiter:junit-jupiter-engine:debian"
ALL_MARKS = ["each1", "each2", "four1", "four2", "nested", "plain"]


def pom(name, body=""):
    parent = "<parent><groupId>p</groupId><artifactId>top</artifactId><version>1</version></parent>"
    start = "<groupId>p</groupId><version>1</version><packaging>pom</packaging>" if name == "top" else parent
    return f"<project><modelVersion>4.0.0</modelVersion>{start}<artifactId>{name}</artifactId>{body}</project>"


def dependencies(*coordinates):
    template = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
    return f"<dependencies>{''.join(template.format(*each.split(':')) for each in coordinates)}</dependencies>"


def installed_plugin(name):
    versions = [folder.name for folder in (REPOSITORY / "org/apache/maven/plugins" / name).iterdir()]
    newest = max(versions, key=lambda version: [int(part) for part in version.split(".")])
    return f"<plugin><artifactId>{name}</artifactId><version>{newest}</version></plugin>"


@needs("mvn")
@needs_debians_jars
def test_maven_modules_through_a_wrapper(tmp_path):
    plugins = "".join(installed_plugin(f"maven-{name}-plugin") for name in ("resources", "compiler", "surefire"))
    top = f"""<modules><module>core</module><module>five</module></modules>
        <profiles><profile><id>old</id><modules><module>four</module></modules></profile></profiles>
        <properties><maven.compiler.release>11</maven.compiler.release></properties>
        <build><plugins>{plugins}</plugins></build>"""
    jupiter = [f"org.junit.jupiter:junit-jupiter-{part}:debian" for part in ("engine", "params")]
    files = {
        "mvnw": f'#!/bin/sh\nexec mvn -B -o -Dmaven.repo.local={REPOSITORY} "$@"\n',
        "pom.xml": pom("top", top),
        "core/pom.xml": pom("core"),
        "core/src/main/java/p/Sum.java": SUM,
        "five/pom.xml": pom("five", dependencies("p:core:1", *jupiter)),
        "five/src/test/java/p/FiveTest.java": JUNIT_5,
        "four/pom.xml": pom("four", dependencies("p:core:1", "junit:junit:4.x")),
        "four/src/test/java/p/FourIT.java": JUNIT_4,
    }
    assert ran(tmp_path, {f"my app/{path}": text for path, text in files.items()}, "Sum.add") == ALL_MARKS


KOTLIN = """package p
import org.junit.jupiter.api.*
fun mark(name: String) = java.io.File(System.getenv("RAN")).appendText(name + "\\n")
fun add() {}
class SumTest {
    @Test fun `adds, and says so`() { add(); mark("spaced") }
    @Test fun other() = mark("unrelated")
    @Nested inner class Inner {
        @Test fun deep() { add(); mark("nested") }
    }
}
"""


@needs("mvn")
@needs("kotlinc")
@needs_debians_jars
def test_kotlins_names_in_backticks(tmp_path):
    """Debian has no Kotlin plugin for Maven, so the wrapper compiles."""
    plugins = "".join(installed_plugin(f"maven-{name}-plugin") for name in ("resources", "compiler", "surefire"))
    wrapper = f"""#!/bin/sh -e
kotlinc -cp /usr/share/java/junit-jupiter-api.jar src/test/kotlin -include-runtime -d all.jar
mkdir -p target/test-classes && (cd target/test-classes && jar xf ../../all.jar)
exec mvn -B -o -Dmaven.repo.local={REPOSITORY} "$@"
"""
    top = pom("top", f"<build><plugins>{plugins}</plugins></build>" + dependencies(JUPITER))
    files = {"mvnw": wrapper, "pom.xml": top.replace(">pom<", ">jar<"), "src/test/kotlin/SumTest.kt": KOTLIN}
    assert ran(tmp_path, files, "add") == ["nested", "spaced"]


@needs("gradle")
@needs_debians_jars
def test_gradle_projects_and_source_sets(tmp_path):
    files = split_files("""
--- gradlew
#!/bin/sh
exec gradle --offline --no-daemon "$@"
--- settings.gradle
include 'app', 'app:below'
--- build.gradle
subprojects {
    apply plugin: 'java'
    dependencies { implementation fileTree(dir: '/usr/share/java', include: [
        'junit-jupiter-api.jar', 'junit-jupiter-engine.jar', 'junit-jupiter-params.jar', 'junit4.jar',
        'junit-platform-commons.jar', 'junit-platform-engine.jar', 'junit-platform-launcher.jar',
        'hamcrest.jar', 'opentest4j*.jar', 'open-test*.jar', 'apiguardian-api.jar', 'univocity-parsers.jar']) }
    test { useJUnitPlatform() }
}
--- app/build.gradle
sourceSets { intTest { compileClasspath += main.runtimeClasspath; runtimeClasspath += main.runtimeClasspath } }
tasks.register('integrationTest', Test) {
    testClassesDirs = sourceSets.intTest.output.classesDirs
    classpath = sourceSets.intTest.runtimeClasspath
}
--- app/below/src/test/java/q/OtherTest.java
package q;
class OtherTest { @org.junit.jupiter.api.Test void other() {} }
""") | {
        "app/src/main/java/p/Sum.java": SUM,
        "app/src/test/java/p/FiveTest.java": JUNIT_5,
        "app/src/intTest/java/p/FourIT.java": JUNIT_4,
    }
    assert ran(tmp_path, files, "Sum.add") == ALL_MARKS


def integration_project(directory="test", **builds):
    return {"src/main/java/p/Sum.java": SUM, f"src/{directory}/java/p/FourIT.java": JUNIT_4, **builds}


FAILSAFE = "<build><plugins><plugin><artifactId>maven-failsafe-plugin</artifactId>{}</plugin></plugins></build>"
GOAL = "<executions><execution><goals><goal>integration-test</goal></goals></execution></executions>"
BY_FAILSAFE = "-Dtest=NoUnitTests -Dsurefire.failIfNoSpecifiedTests=false verify '-Dit.test=p.FourIT#adds[*]'"
BY_SUREFIRE = "test '-Dtest=p.FourIT#adds[*]'"


@pytest.mark.parametrize(
    ("body", "arguments"),
    [
        (FAILSAFE.format(GOAL), BY_FAILSAFE),
        (f"<profiles><profile><id>slow</id>{FAILSAFE.format(GOAL)}</profile></profiles>", f"-Pslow {BY_FAILSAFE}"),
        (FAILSAFE.format(""), BY_SUREFIRE),
        (FAILSAFE.format(GOAL + "<includes><include>**/*E2E.java</include></includes>"), BY_SUREFIRE),
    ],
)
def test_failsafe_runs_what_it_is_set_to_run(body, arguments):
    files = integration_project(**{"pom.xml": pom("top", body)})
    assert selected(files, "Sum.add")["commands"] == [f"mvn {arguments}"]


@pytest.mark.parametrize(
    ("source_set", "build", "task"),
    [
        ("it", 'testing { suites { register<JvmTestSuite>("it") {} } }', ":it"),
        ("it", 'val slow by tasks.registering(Test::class) { testClassesDirs = sourceSets["it"].output }', ":slow"),
        ("test", "android {\n}", ":testDebugUnitTest"),
        ("androidTest", "android {\n}", None),
        ("it", "", None),
    ],
)
def test_the_task_of_a_source_set(source_set, build, task):
    files = integration_project(source_set, **{"build.gradle.kts": build})
    assert selected(files, "Sum.add")["commands"] == ([f"gradle {task} --tests 'p.FourIT.adds[*]'"] if task else [])
    assert bool(gaps(files, "Sum.add")) == (task is None)


def test_without_a_build_file_the_runner_is_unknown():
    assert "the runner is unknown" in gaps(integration_project(), "Sum.add")["FourIT.adds"]
