"""How TypeScript and JavaScript resolve names, members and calls."""

from graphd import strategies
from graphd.languages.typescript import conventions, layout
from graphd.languages.typescript.lookups import LOOKUPS, KeyedSignatures, StarsAndSpreads
from graphd.languages.typescript.operations import OPERATIONS
from graphd.languages.typescript.rules import RULES
from graphd.languages.typescript.unimported import AutoImporting

SEMANTICS = strategies.Semantics(
    vocabulary=strategies.Vocabulary(
        prelude="globals",
        tuple_class="Array",
        call_member=conventions.CALL,
        index_member=conventions.INDEX,
        constructors=("constructor",),
        anonymous_export="default",
        empty_literal=conventions.EMPTY_LITERAL,
    ),
    names=AutoImporting(),
    wildcards=StarsAndSpreads(),
    member_order=strategies.Linearised(),
    member_access=(KeyedSignatures(conventions.DEFAULT),),
    extensions=strategies.Augmentations(layout.may_augment),
    unions=strategies.Intersections(conventions.MARKS),
    overloads=strategies.FirstFit(guard_class="Guard"),
    dispatch=strategies.CooperativeSuper(),
    types=strategies.DynamicTypes(),
    lookups=LOOKUPS,
    operations=OPERATIONS,
    rules=RULES,
)
