"""Kotlin. It shares Java's packages, build files and test commands, and each language uses the other's symbols."""

from graphd.facts.language import Declared, Files, Language, Layout, Syntax
from graphd.languages.java import JAVA
from graphd.languages.kotlin import layout
from graphd.languages.kotlin.names import implied_names


def _entry_point(files: Files, symbol: Declared) -> str:
    return "a program's main function" if symbol.name == "main" and symbol.kind in ("function", "method") else ""


KOTLIN = Language(
    name="kotlin",
    package=__name__,
    family=JAVA.family,
    syntax=Syntax(
        suffixes=(".kt",),
        grammars=("tree-sitter-kotlin",),
        implied_names=implied_names,
        compiled_with=(".scala", ".groovy"),
    ),
    layout=Layout(
        module=layout.module, providers=layout.providers, variants=layout.variants, other_names=layout.other_names
    ),
    builds_on=(JAVA,),
    tests=JAVA.tests,
    dependencies=JAVA.dependencies,
    publishing=JAVA.publishing._replace(
        entry_point=_entry_point,
        reflection=(*JAVA.publishing.reflection, "entries", "enumValues", "enumValueOf", "memberProperties"),
    ),
)
