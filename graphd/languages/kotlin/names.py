"""What Kotlin's extractor and its semantics agree on: the ways of look-ups, and the names that no source spells."""

import re
from functools import lru_cache
from itertools import chain
from typing import Final

from graphd.facts.heads import NAME, Heads, after
from graphd.facts.names import words

# The ways of a `Lookup`. Each comment says what its base is.
WITHIN: Final = "within"
"""A bare name inside lambdas: a tuple of the `Name` and the lambdas' receivers, innermost first."""
SELECT: Final = "select"
"""`receiver.name`: a tuple of the `Name`, the receiver, and the receivers of the lambdas around."""
UNLESS_LOCAL: Final = "unless local"
"""A call of a name that a local has too: a tuple of the name's look-up and what the local holds."""
ACCESSOR: Final = "accessor"
"""Java's getter or setter behind a property: the look-up of the property."""
RESULT: Final = "result"
"""What a function returns or a property holds: the look-up of either."""
RECEIVER_OF: Final = "receiver"
"""A lambda's receiver: the type that is expected of the lambda."""
PARAMETER: Final = "parameter"
"""A lambda's parameter, whose position is the name: the type that is expected of the lambda."""
ARGUMENT: Final = "argument"
"""The property that a named argument sets: the callee."""
COMMON: Final = "common"
"""The type that several branches share: their values."""
CASES: Final = "cases"
"""A `when` with no `else`: a tuple of its subject and its cases."""
PLATFORM: Final = "platform"
"""One of Java's classes, whose full name is the name, as the stub refers to it: nothing."""
UNBOUND: Final = "unbound"
"""What an import brings if the repository does not have it: nothing."""

# Members that mark a class.
SINGLETON: Final = "INSTANCE"
COMPANION: Final = "#companion"
DATA: Final = "#data"

RECEIVER_MARK: Final = "$Receiver"
"""The stub's class that wraps the first parameter of a function type, if that is its receiver."""
INVOKE: Final = "invoke"
COMPONENT: Final = "component"
MAX_COMPONENTS: Final = 12
_OPERATORS: Final = (
    *words(b"plus minus times div rem plusAssign minusAssign timesAssign divAssign remAssign rangeTo rangeUntil"),
    *words(b"contains compareTo get set invoke iterator getValue setValue inc dec unaryMinus unaryPlus not value"),
    *(f"{COMPONENT}{number}" for number in range(1, MAX_COMPONENTS + 1)),
)
_QUOTED: Final = rb"`[^`\n]{1,400}+`"
_BRACKETED: Final = rb"(?:<[^={]{0,200}>|[\w\s.]{0,60}+[<(][^={]{0,200}[>)]\??\.)?+"
_HEADS: Final = Heads(
    *after(b"class interface object typealias", NAME + b"|" + _QUOTED),
    *after(b"JvmName", rb"[^)]{0,400}+"),
    # Type parameters and a receiver may come first. The parameters open right after a name.
    *after(b"fun", rb"(?:" + _QUOTED + rb"|(?:@[\w.:]++|suspend|(?<![\w`]))\(|[^={(]){0,400}+"),
    *after(b"val var", _BRACKETED + rb"(?:" + _QUOTED + rb"|[^=:{;]){0,200}+"),
)
_ACRONYM: Final = re.compile(r"(?:id|ur[il]|uuid|sql|html|xml|json|http|io|ip|api)(?![a-z])")


def _has_is_prefix(name: str) -> bool:
    return name.startswith("is") and len(name) > 2 and not name[2].islower()


@lru_cache(maxsize=8192)
def getter_names(name: str) -> tuple[str, ...]:
    """Of a property. The usual one comes first, and then that of `getURL` for `url`."""
    if _has_is_prefix(name):
        return (name,)
    usual, acronym = f"get{name[:1].upper()}{name[1:]}", _ACRONYM.match(name)
    return (usual, f"get{acronym[0].upper()}{name[acronym.end() :]}") if acronym else (usual,)


@lru_cache(maxsize=8192)
def setter_names(name: str) -> tuple[str, ...]:
    return (f"set{name[2:]}",) if _has_is_prefix(name) else tuple([f"s{getter[1:]}" for getter in getter_names(name)])


def properties_behind(accessor: str) -> tuple[str, ...]:
    """The names of the properties that Java may reach through a method of this name."""
    stem = accessor[3:]
    if not accessor.startswith(("get", "set")) or not stem or stem[0].islower():
        return (accessor,) if _has_is_prefix(accessor) else ()
    return (stem[0].lower() + stem[1:], stem, *((f"is{stem}",) if accessor[0] == "s" else ()))


def implied_names(source: bytes) -> list[str]:
    """The methods behind operators, the marks of what it declares, and the accessors behind what may be a property."""
    return [*_HEADS.marks(source), *_OPERATORS, *chain.from_iterable(map(_accessor_names, words(source)))]


@lru_cache(maxsize=16384)
def _accessor_names(word: str) -> tuple[str, ...]:
    return (*getter_names(word), *setter_names(word)) if word[0].islower() else ()
