"""Files that are no code. Each is one symbol, which code can depend on, but no layout sees it as a module."""

import re
from functools import cache, lru_cache
from typing import Final
from zlib import crc32

from graphd.facts.definitions import Definition, Detail
from graphd.facts.expressions import FILE
from graphd.facts.language import Language, Layout, Syntax, TestRunner
from graphd.facts.outline import Position, pack_outline
from graphd.facts.packed import PackedFacts, pack_definitions

TEMPLATE_PATH: Final = re.compile(
    r"\.(?:x?html?|jinja2?|j2|njk|twig|blade\.php|liquid|ejs|erb|hbs|pug|ftlh?|jsp|cshtml|(?:go)?te?m?pl|gohtml|mako)\Z"
    r"|\A(?!(?:.*/)?docs?/.*\.(?:md|rst|txt)\Z)(?:.*/)?(?:\w*templates?|jinja2?)/"
)

PLAIN: Final = Language(
    name="plain",
    package="graphd.languages.plain",
    family="plain",
    syntax=Syntax(suffixes=(), grammars=()),
    layout=Layout(module=lambda files, importer, specifier: None),
    tests=TestRunner(
        runs_tests_from=lambda path: False,
        is_test_code=lambda path: False,
        test_name=lambda files, test: test.path,
        commands=lambda files, tests: [],
    ),
)


@lru_cache(maxsize=4096)
def is_template(path: str) -> bool:
    """Only a template's wires count. Docs quote the same tags."""
    return TEMPLATE_PATH.search(path) is not None


def outlined(text: bytes) -> PackedFacts:
    """The facts that make a text a symbol."""
    lines = text.count(b"\n") + (not text.endswith(b"\n"))
    declarations, details = _lone_definition()
    return PackedFacts("", declarations, details, pack_outline([Position(1, lines, 1, 0, crc32(text))]))


@cache
def _lone_definition() -> tuple[bytes, bytes]:
    return pack_definitions([Definition("", "file", FILE, 0, Detail())], None, None)
