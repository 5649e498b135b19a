"""Globs as npm, pnpm and Vite read them: with braces, `**` and the likes of `@(a|b)`."""

import re
from typing import Final

_MAX_ALTERNATIVES: Final = 1000
_SPECIAL: Final = re.compile(r"[][{}()*?!|\\]")


def matches(path: str, pattern: str) -> bool:
    """Raises ValueError for a pattern that is past the limit, or malformed."""
    # Few repositories need it, and the daemon imports this module as it starts.
    from wcmatch import glob
    from wcmatch._wcparse import PatternLimitException

    flags = glob.BRACE | glob.GLOBSTAR | glob.EXTGLOB | glob.DOTGLOB
    try:
        return glob.globmatch(path, pattern, flags=flags, limit=_MAX_ALTERNATIVES)
    except PatternLimitException:
        raise ValueError(f"the braces in {pattern!r} give more than {_MAX_ALTERNATIVES:,} patterns") from None
    except re.error as error:
        raise ValueError(f"{pattern!r} is no valid glob: {error}") from None


def checked(patterns: list[str]) -> list[str]:
    """The same patterns, once it is known that `matches` takes each."""
    for pattern in patterns:
        matches("_", pattern.removeprefix("!"))
    return patterns


def escaped(path: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", path)
