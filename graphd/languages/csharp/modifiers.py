"""Modifiers and attributes, and what they say of a declaration."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ABSTRACT,
    ENTRY,
    FIXTURE,
    IN_CLASS,
    IN_HEIRS,
    IN_MODULE,
    INTRODUCED,
    LOCAL,
    OVERRIDES,
    PARTIAL,
    PER_CLASS,
    PRIVATE,
    TEST,
)
from graphd.facts.expressions import TYPES, VALUES, Call, Expr, InstanceOf, Lookup, Member, Name
from graphd.facts.names import words
from graphd.facts.sites import CallShape
from graphd.languages.csharp.expressions import last_value
from graphd.languages.csharp.names import ATTRIBUTE
from graphd.languages.csharp.state import Context, Frame, Modifiers, Scope
from graphd.languages.csharp.types import look_up_type, with_arity
from graphd.languages.kit import WRITE, Roles, Table, Usage, child, has_token, parts

reads = Table()

_TEST_ATTRIBUTES: Final = Roles(
    names={r"\w*(?:Fact|Theory|TestMethod)|Test|TestCase|TestCaseSource": TEST},
    markers={
        "SetUp TearDown OneTimeSetUp OneTimeTearDown": FIXTURE | ENTRY,
        "TestInitialize TestCleanup ClassInitialize ClassCleanup AssemblyInitialize AssemblyCleanup": FIXTURE | ENTRY,
    },
)
_INERT_ATTRIBUTES: Final = words(
    b"Obsolete MethodImpl Pure DebuggerStepThrough DebuggerNonUserCode DebuggerHidden DebuggerDisplay EditorBrowsable"
    b" ExcludeFromCodeCoverage SuppressMessage UnconditionalSuppressMessage Conditional AttributeUsage Flags NotNull"
    b" MaybeNull AllowNull DisallowNull NotNullWhen NotNullIfNotNull MemberNotNull MemberNotNullWhen DoesNotReturn"
    b" CanBeNull ThreadStatic RequiresUnreferencedCode RequiresDynamicCode SetsRequiredMembers"
)
_KEYWORDS: Final = {
    "static": PER_CLASS,
    "const": PER_CLASS,
    "abstract": ABSTRACT,
    "override": OVERRIDES,
    "partial": PARTIAL,
    "file": LOCAL | PRIVATE,
}


def read_modifiers(context: Context, parts_of_declaration: list[Node], scope: Scope) -> Modifiers:
    keywords, attributes = [], []
    for part in parts_of_declaration:
        kind = part.type
        if kind == "modifier":
            keywords.append(context.text(part))
        elif kind == "attribute_list":
            attributes += [
                _use_attribute(context, one, scope) for one in part.named_children if one.type == "attribute"
            ]
        elif not part.is_extra:
            break
    return Modifiers(frozenset(keywords), frozenset(attributes))


@reads("attribute")
def read_attribute(context: Context, node: Node, scope: Scope) -> None:
    _use_attribute(context, node, scope)


def _use_attribute(context: Context, node: Node, scope: Scope) -> str:
    """`[Route]` is a use of the class `RouteAttribute` or, failing that, of `Route`. Returns the shorter name."""
    named = look_up_type(context, child(node, "name") or node, scope)
    name, full_name = named.text.removesuffix("Attribute"), named.text.removesuffix("Attribute") + "Attribute"
    context.state.attributes.add(name)
    written = named.target.base if isinstance(named.target, Lookup) else named.target
    in_full = Member(written.base, full_name, TYPES) if isinstance(written, Member) else None
    target = with_arity(in_full or Name(full_name, scope.frame.lookup, TYPES), len(named.arguments))
    listed = node.named_children[-1] if node.named_child_count > 1 else None
    positional: list[Expr] = []
    by_name: dict[str, Expr] = {}
    for argument in parts(listed) if listed else ():
        key, value = child(argument, "name"), context.visit(last_value(argument), scope)
        if key is None:
            positional.append(value)
        elif has_token(argument, "="):
            context.use(context.text(key), Member(InstanceOf(target), context.text(key), VALUES), scope, key, WRITE)
        else:
            by_name[context.text(key)] = value
    arguments, keywords = (*positional, *by_name.values()), tuple(by_name)
    usage = Usage("calls" if listed else "references", "construct", CallShape(len(positional), keywords))
    context.use(full_name, Call(target, arguments, keywords), scope, named.node, usage)
    if named.text != full_name:
        context.use(name, Call(Lookup(ATTRIBUTE, named.target, name), arguments, keywords), scope, named.node, usage)
    return name


def declared_flags(modifiers: Modifiers, owner: Frame) -> int:
    """What the modifiers say of a type or a member."""
    keywords = modifiers.keywords
    flags = 0 if "override" in keywords else INTRODUCED
    for keyword in keywords:
        flags |= _KEYWORDS.get(keyword, 0)
    for attribute in modifiers.attributes - _INERT_ATTRIBUTES:  # Any other may hand it to a framework.
        flags |= _TEST_ATTRIBUTES.of(attribute, (attribute,)) or ENTRY
    if "public" in keywords:
        return flags
    if "protected" in keywords:
        return flags | (0 if "internal" in keywords else IN_HEIRS)
    if "internal" in keywords or not owner.index:
        return flags | PRIVATE | IN_MODULE
    return flags if owner.is_interface and "private" not in keywords else flags | PRIVATE | IN_CLASS
