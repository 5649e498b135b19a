"""How TypeScript and JavaScript resolve names, members and calls."""

from graphd import strategies
from graphd.facts.definitions import ENTRY
from graphd.facts.language import Declared, Files
from graphd.languages.typescript import conventions, layout
from graphd.languages.typescript.rules import RULES


def _may_augment(files: Files, member: Declared) -> bool:
    owner = member.parent
    if owner is None or owner.kind != "interface":
        return False
    # The extractor flags all that `declare global` and `declare module` hold. A script's interfaces are global.
    return bool(owner.flags & ENTRY) or layout.is_script(files, member.path)


SEMANTICS = strategies.Semantics(
    vocabulary=strategies.Vocabulary(
        prelude="globals",
        tuple_class="Array",
        call_member=conventions.CALL,
        index_member=conventions.INDEX,
        constructors=("constructor",),
    ),
    names=strategies.Lexical(),
    wildcards=strategies.LastWildcardWins(),
    member_order=strategies.Linearised(),
    member_access=(strategies.IndexSignatures(conventions.DEFAULT),),
    extensions=strategies.Augmentations(_may_augment),
    unions=strategies.Intersections(),
    overloads=strategies.FirstFit(guard_class="Guard"),
    dispatch=strategies.CooperativeSuper(),
    types=strategies.DynamicTypes(),
    rules=RULES,
)
