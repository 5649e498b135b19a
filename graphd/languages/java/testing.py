"""What a build file says of how tests are run, as plain data."""

import re
from typing import Any, Final
from xml.etree.ElementTree import Element

_FAILSAFE: Final = "{*}plugins/{*}plugin[{*}artifactId='maven-failsafe-plugin']"
_INCLUDE: Final = re.compile(r"""\binclude[ \t]*+\(?((?:\s*["'][\w:.-]+["']\s*,?)+)""")
_MOVES_PROJECTS: Final = re.compile(r"\bprojectDir\b|(?<!rootProject)\.name\s*=[^=]")
_TASK_OR_ITS_CLASSES: Final = re.compile(
    r"""\btask\s+(?P<groovy>\w+)\s*\(|\bval\s+(?P<kotlin>\w+)\s+by\s+(?:tasks\.)?(?:registering|creating)\s*\(\s*Test\b"""
    r"""|\b(?:register|create|task)(?:<Test>)?\s*\(\s*["'](?P<named>\w+)["']"""
    r"""|\btestClassesDirs?\s*=\s*(?:sourceSets\W{1,3}(?:(?:getByName|named)\W{2})?)?(?P<source_set>\w+)"""
)
_SUITE: Final = re.compile(
    r"""\b(\w+)\s*\(\s*JvmTestSuite\b|<JvmTestSuite>\s*\(\s*"(\w+)|\b(\w+) by \w+\(JvmTestSuite\b"""
    r"""|["'](\w+)["'],\s*JvmTestSuite\b"""
)
_ANDROID: Final = re.compile(r"^[ \t]*android[ \t]*\{", re.MULTILINE)


def of_pom(project: Element) -> dict[str, Any]:
    """`failsafe` has the profiles that use that plugin, and `""` for the main build, each with its `includes`."""
    profiles = {each.findtext("{*}id", "").strip(): each for each in project.iterfind("{*}profiles/{*}profile")}
    return {
        "failsafe": {
            name: [(found.text or "").strip() for found in plugin.iterfind(".//{*}include")]
            for name, part in {"": project, **profiles}.items()
            for plugin in part.iterfind("{*}build/" + _FAILSAFE)
        },
        # Without a goal the plugin does nothing. Spring Boot's parent gives it its goals.
        "has_failsafe_goal": project.find(f".//{_FAILSAFE}//{{*}}goal") is not None
        or project.findtext("{*}parent/{*}artifactId") == "spring-boot-starter-parent",
        "profile_modules": {
            (module.text or "").strip(): name
            for name, profile in profiles.items()
            for module in profile.iterfind("{*}modules/{*}module")
        },
    }


def of_gradle(text: str) -> dict[str, Any]:
    """`tasks` has the test task of each source set. `projects` has those that lie where their paths say."""
    tasks = {name: name for groups in _SUITE.findall(text) for name in groups if name}
    task = ""
    for match in _TASK_OR_ITS_CLASSES.finditer(text):
        if not match["source_set"]:
            task = match["groovy"] or match["kotlin"] or match["named"]
        elif task:
            tasks[match["source_set"]] = task
    included = [] if _MOVES_PROJECTS.search(text) else re.findall(r"[\w:.-]+", " ".join(_INCLUDE.findall(text)))
    return {
        "tasks": tasks,
        "projects": [path.removeprefix(":") for path in included],
        "is_android": _ANDROID.search(text) is not None,
        "has_flavors": "productFlavors" in text,
    }
