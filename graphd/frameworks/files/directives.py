"""The statements that name a file in a form of their own: imports, `go:embed` and Django's `fixtures`."""

import re
from collections.abc import Iterator
from typing import Final

from graphd.frameworks.files.written import Start, Written

_SPECIFIER: Final = r"""["'](?P<path>[^"'\s]{1,300})["']"""
_IMPORTS: Final = (
    re.compile(rf"\b(?:import|export)\b(?P<names>[\w$\s,{{}}*]{{0,1000}}+){_SPECIFIER}"),
    re.compile(
        rf"(?:\b(?:const|let|var|import)\s+(?P<names>[\w$]+|\{{[^{{}}]{{0,1000}}\}})\s*=\s*(?:await\s+)?)?"
        rf"\b(?:require|import|requireActual|importActual)\(\s*{_SPECIFIER}"
    ),
)
_KEYWORDS: Final = frozenset({"as", "from", "type", "default"})
_EMBED: Final = re.compile(r"^[ \t]*//go:embed[ \t](.*)", re.MULTILINE)
_EMBED_PATTERN: Final = re.compile(r'"([^"]+)"|`([^`]+)`|(\S+)')
_FIXTURES: Final = re.compile(r"""\bfixtures = [\[(]([^\[\]()]*)|["']loaddata["'],([^()=]*)""")
_QUOTED: Final = re.compile(r"""["']([\w./-]+)["']""")


def imports(text: str) -> Iterator[Written]:
    for match in (match for pattern in _IMPORTS for match in pattern.finditer(text)):
        names = tuple([name for name in re.findall(r"[\w$]+", match["names"] or "") if name not in _KEYWORDS])
        # A `require` may be one that is only tried.
        is_needed = match.re is _IMPORTS[0] or text[match.start() - 1 : match.start()] in ("", "\n")
        path = match["path"].partition("?")[0].rpartition("!")[2]  # a bundler's query and loaders
        yield Written(Start.IMPORT, path, match.start("path"), is_needed, names=names)


def embeds(text: str) -> Iterator[Written]:
    """What a pattern matches may be a file or a folder."""
    for directive in _EMBED.finditer(text):
        for match in _EMBED_PATTERN.finditer(text, *directive.span(1)):
            pattern = match[match.lastindex or 0]
            written = Written(Start.HERE, pattern.removeprefix("all:"), match.start(), True, is_embedded=True)
            yield written
            yield written._replace(path=f"{written.path}/**", skips_hidden=not pattern.startswith("all:"))


def fixtures(text: str) -> Iterator[Written]:
    for listed in _FIXTURES.finditer(text) if "fixtures = " in text or "loaddata" in text else ():
        for match in _QUOTED.finditer(text, *listed.span(listed.lastindex or 0)):
            yield Written(Start.FIXTURES, match[1], match.start(1))
