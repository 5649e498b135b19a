"""Build constraints: which files are compiled together, and how far from the usual build that is."""

import re
from collections.abc import Iterator, Set
from functools import lru_cache
from itertools import combinations, product
from typing import Final, NamedTuple

MAX_TOKENS: Final = 200
MAX_SWITCHES: Final = 3
"""Tags that may be set or cleared at once to satisfy a constraint. The search is exponential in it."""
MAX_TAGS: Final = 10

# Both are in order of preference.
_SYSTEMS: Final = (
    "linux", "darwin", "windows", "freebsd", "netbsd", "openbsd", "dragonfly", "solaris", "illumos", "aix", "android",
    "ios", "hurd", "js", "wasip1", "plan9", "zos", "nacl",
)  # fmt: skip
_PROCESSORS: Final = (
    "amd64", "arm64", "386", "arm", "wasm", "riscv64", "loong64", "ppc64", "ppc64le", "s390x", "mips", "mipsle",
    "mips64", "mips64le", "sparc64",
)  # fmt: skip
_NOT_UNIX: Final = ("windows", "js", "wasip1", "plan9", "zos", "nacl")
_IMPLIED: Final = {"android": "linux", "ios": "darwin", "illumos": "solaris"}
_PLATFORM_TAGS: Final = frozenset({*_SYSTEMS, *_PROCESSORS, "unix"})
_SET_BY_DEFAULT: Final = re.compile(r"gc|cgo|go1\.\d+")
_TOKEN: Final = re.compile(r"[\w.]+|&&|\|\||[!()]")
_DIRECTIVE: Final = re.compile(r"^//(?:go:build|\s*(\+)build)[ \t]+(.*)", re.MULTILINE)


class Build(NamedTuple):
    distance: tuple[int, int, int]
    """From linux on amd64 with no tags: the tags switched, and the ranks of the system and the processor."""
    tags: tuple[str, ...]
    """What `-tags` must be given."""


def in_header(header: str) -> str:
    """The constraint in the text ahead of the package clause."""
    directives: list[tuple[str, str]] = _DIRECTIVE.findall(header)
    if go_build_lines := [text.strip() for plus, text in directives if not plus]:
        return go_build_lines[0]
    # In the older `+build` lines, a comma means "and" and a space means "or".
    return both(*("||".join(text.replace(",", "&&").split()) for _, text in directives))


def in_file_name(path: str) -> str:
    """The constraint in a name such as `open_linux_arm64.go`."""
    words = path.rpartition("/")[2].partition(".")[0].removesuffix("_test").split("_")[1:]
    processor = words.pop() if words and words[-1] in _PROCESSORS else ""
    return both(words[-1] if words and words[-1] in _SYSTEMS else "", processor)


def both(*constraints: str) -> str:
    return "&&".join(f"({constraint})" for constraint in constraints if constraint)


@lru_cache(maxsize=4096)
def nearest_build(constraint: str) -> Build | None:
    """The most usual build that satisfies a constraint, if any does."""
    tokens = _TOKEN.findall(constraint)[:MAX_TOKENS]
    tags = sorted({token for token in tokens if token[0] not in "&|!()"} - _PLATFORM_TAGS)
    usual = {tag for tag in tags if _SET_BY_DEFAULT.fullmatch(tag)}
    platforms = list(_platforms(set(tokens)))
    for count in range(min(MAX_SWITCHES, len(tags)) + 1):
        for ranks, platform in platforms:
            for switched in combinations(tags[:MAX_TAGS], count):
                if not tokens or _holds(tokens[::-1], usual.symmetric_difference(switched) | platform):
                    return Build((count, *ranks), tuple(tag for tag in switched if tag not in usual))
    return None


def switches_on(constraint: str, system: str, processor: str) -> tuple[str, ...] | None:
    """The fewest tags to set, or with a `!` to clear, so that a constraint holds on one platform. None if none do."""
    tokens = _TOKEN.findall(constraint)[:MAX_TOKENS]
    tags = sorted({token for token in tokens if token[0] not in "&|!()"} - _PLATFORM_TAGS - {"ignore", "gccgo"})
    usual = {tag for tag in tags if _SET_BY_DEFAULT.fullmatch(tag)}
    free = [tag for tag in tags if tag not in usual or tag == "cgo"][:MAX_TAGS]
    platform = {system, processor} if system in _NOT_UNIX else {system, processor, "unix"}
    for count in range(MAX_SWITCHES + 1):
        for switched in combinations(free, count):
            if not tokens or _holds(tokens[::-1], usual.symmetric_difference(switched) | platform):
                return tuple(f"!{tag}" if tag in usual else tag for tag in switched)
    return None


def _platforms(tokens: Set[str]) -> Iterator[tuple[tuple[int, int], set[str]]]:
    """The platforms that a constraint can tell apart: the ranks of each one's system and processor, and its tags."""

    def ranks(names: tuple[str, ...]) -> list[int]:
        # Of those that it does not name, the first and the last will do: one system is a unix and one is not.
        unnamed = [rank for rank, name in enumerate(names) if name not in tokens]
        return sorted({*unnamed[:1], *unnamed[-1:], *(rank for rank, name in enumerate(names) if name in tokens)})

    for system_rank, processor_rank in product(ranks(_SYSTEMS), ranks(_PROCESSORS)):
        system = _SYSTEMS[system_rank]
        tags = {system, _IMPLIED.get(system, system), _PROCESSORS[processor_rank]}
        yield (system_rank, processor_rank), tags if system in _NOT_UNIX else tags | {"unix"}


def _holds(tokens: list[str], tags: Set[str]) -> bool:
    """Evaluate a constraint as far as its closing bracket. The tokens are in reverse order, and are used up."""
    earlier, term, negated = False, True, False
    while tokens and (token := tokens.pop()) != ")":
        if token == "||":
            earlier, term = earlier or term, True
        elif token == "!":
            negated = not negated
        elif token != "&&":
            term &= (_holds(tokens, tags) if token == "(" else token in tags) != negated
            negated = False
    return earlier or term
