"""What modifiers and annotations say of a declaration."""

import re
from typing import Final, NamedTuple

from graphd.facts.definitions import ENTRY, FIXTURE, TEST
from graphd.facts.names import words

_ACCESSOR: Final = re.compile(r"(?:get|set|is)([A-Z])(.*)")
_TESTS: Final = frozenset({"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"})
_FIXTURES: Final = frozenset(
    when + what for when in ("Before", "After") for what in ("", "Each", "All", "Class", "Method")
)
_INERT: Final = words(
    b"Deprecated SuppressWarnings SafeVarargs FunctionalInterface VisibleForTesting Nullable NonNull Nonnull NotNull"
    b" CheckReturnValue CanIgnoreReturnValue Retention Target Documented Inherited"
)
_RUN_BY_THE_PLATFORM: Final = words(
    b"main premain agentmain finalize suite readObject readObjectNoData writeObject readResolve writeReplace"
)


def property_of(method: str) -> str | None:
    """The name of the field that a getter or a setter is named for."""
    match = _ACCESSOR.match(method)
    return match and match[1].lower() + match[2]


class Modifiers(NamedTuple):
    keywords: frozenset[str] = frozenset()
    annotations: frozenset[str] = frozenset()

    @property
    def is_visible(self) -> bool:
        return "public" in self.keywords or "protected" in self.keywords

    @property
    def is_registered(self) -> bool:
        """An annotation may hand it to a framework, or says that it overrides something."""
        return not self.annotations <= _INERT

    def role_of_method(self, name: str, may_be_junit3: bool) -> int:
        if not self.annotations.isdisjoint(_TESTS):
            return TEST
        if not self.annotations.isdisjoint(_FIXTURES) or (may_be_junit3 and name in ("setUp", "tearDown")):
            return FIXTURE | ENTRY
        if may_be_junit3 and name.startswith("test") and "public" in self.keywords and "static" not in self.keywords:
            return TEST
        return ENTRY if self.is_registered or name in _RUN_BY_THE_PLATFORM else 0
