"""How Java resolves names, members and calls."""

from graphd import strategies
from graphd.facts.names import words
from graphd.languages.java import interop
from graphd.languages.java.names import CALL_MEMBER
from graphd.languages.java.operations import OPERATIONS
from graphd.languages.java.rules import RULES

_OVERLOADED_BY_LIBRARIES = words(b"add remove insert append put set write read print println setText setValue")

SEMANTICS = strategies.Semantics(
    vocabulary=strategies.Vocabulary(
        prelude="java.lang",
        has_structural_types=False,
        top_class="Object",
        described_in_full=words(b"Enum Comparable Runnable AutoCloseable Closeable Iterable Iterator"),
        call_member=CALL_MEMBER,
        conversion_member="$converted",
        index_member="$item",
    ),
    names=interop.WithFileClasses(),
    wildcards=strategies.OverloadingWildcards(),
    member_order=strategies.Linearised(),
    overloads=interop.WithAccessors(overloaded_by_libraries=_OVERLOADED_BY_LIBRARIES),
    dispatch=strategies.VirtualMethods(),
    types=strategies.ErasedTypes(),
    unions=interop.CopiesOrAccessors(),
    operations=OPERATIONS,
    rules=RULES,
)
