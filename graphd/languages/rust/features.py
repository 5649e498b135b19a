"""Conditional compilation: the options of Cargo under which some `cfg` predicates hold on this machine."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import combinations, islice
from typing import Final

from graphd.languages import host

MAX_TOKENS: Final = 400
MAX_TRIALS: Final = 2000
"""The sets of features that are tried, the smallest first."""

_TOKEN: Final = re.compile(r'(\w+)\s*=\s*"([^"]*)"|\w+|[()]')
_FEATURE: Final = "feature="
_SYSTEM: Final = "macos" if host.SYSTEM == "darwin" else host.SYSTEM
_ALWAYS_SET: Final = frozenset(
    f"test true unix target_family=unix target_os={_SYSTEM} target_arch={host.PROCESSOR} target_pointer_width=64"
    " target_endian=little panic=unwind target_has_atomic=8 target_has_atomic=16 target_has_atomic=32"
    " target_has_atomic=64 target_has_atomic=ptr".split()
) | ({"target_vendor=apple", "target_env="} if _SYSTEM == "macos" else {"target_vendor=unknown", "target_env=gnu"})


def options_for(
    predicates: Sequence[str], required: Sequence[str], features: Mapping[str, Sequence[str]]
) -> tuple[str, ...] | None:
    """None if no choice of features will do. `features` has those of the package, each with what it turns on."""
    tokens = [_spelled(match) for match in islice(_TOKEN.finditer(" ".join(predicates)), MAX_TOKENS)]
    named = {token.removeprefix(_FEATURE) for token in tokens if token.startswith(_FEATURE)}
    candidates = sorted(named & features.keys() - {*required})
    for is_release in (False, True) if "debug_assertions" in tokens else (False,):
        settings = _ALWAYS_SET if is_release else _ALWAYS_SET | {"debug_assertions"}
        for defaults in (["default"], []):
            choices = (each for count in range(len(candidates) + 1) for each in combinations(candidates, count))
            for chosen in islice(choices, MAX_TRIALS):
                enabled = _enabled([*defaults, *required, *chosen], features)
                if all(_values(tokens[::-1], settings | {_FEATURE + name for name in enabled})):
                    wanted = ",".join(sorted({*required, *chosen}))
                    return (
                        *(["--release"] if is_release else []),
                        *([] if defaults else ["--no-default-features"]),
                        *([f"--features={wanted}"] if wanted else []),
                    )
    return None


def _spelled(token: re.Match[str]) -> str:
    return f"{token[1]}={token[2]}" if token[1] else token[0]


def _enabled(chosen: Iterable[str], features: Mapping[str, Sequence[str]]) -> set[str]:
    found: set[str] = set()
    waiting = list(chosen)
    for entry in waiting:  # the list grows meanwhile
        name = entry.partition("/")[0]  # `serde/std` turns on `serde` too, but `serde?/std` and `dep:serde` do not
        if name in features and name not in found:
            found.add(name)
            waiting += features[name]
    return found


def _values(tokens: list[str], settings: Set[str]) -> list[bool]:
    """Evaluate predicates as far as a closing bracket. The tokens are in reverse order, and are used up."""
    values = []
    while tokens and (token := tokens.pop()) != ")":
        if tokens[-1:] == ["("]:
            tokens.pop()
            inner = _values(tokens, settings)
            values.append(any(inner) if token == "any" else all(inner) != (token == "not"))
        else:
            values.append(token in settings)
    return values
