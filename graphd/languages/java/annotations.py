"""What the annotations of the JVM's libraries mean, in whichever language they are written."""

import re
from typing import Final

from graphd.facts.definitions import ENTRY, FIXTURE, TEST
from graphd.facts.names import words
from graphd.languages.kit import Roles

_WORD: Final = re.compile(r"[\w$]+")
TEST_ANNOTATIONS: Final = Roles(
    markers={
        "Test ParameterizedTest RepeatedTest TestFactory TestTemplate Theory": TEST,
        "Before BeforeEach BeforeAll BeforeClass BeforeMethod": FIXTURE | ENTRY,
        "After AfterEach AfterAll AfterClass AfterMethod": FIXTURE | ENTRY,
    }
)
INERT_ANNOTATIONS: Final = words(
    b"Deprecated SuppressWarnings SafeVarargs FunctionalInterface VisibleForTesting Nullable NonNull Nonnull NotNull"
    b" CheckReturnValue CanIgnoreReturnValue Retention Target Documented Inherited"
    b" SuppressLint OptIn UnstableApi TargetApi RequiresApi MainThread WorkerThread StringRes DrawableRes ColorInt"
)


def quoted_names(string: str) -> list[str]:
    """A string such as `shop.Cart$Line#total` may name a class and a member. One with a space is prose."""
    return [] if " " in string else [name for word in _WORD.findall(string)[-2:] for name in word.split("$") if name]
