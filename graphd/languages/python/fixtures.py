"""pytest's fixtures, and the tests and fixtures that ask for them."""

import re
from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import EXPORT_ONLY, FIXTURE, INJECTED, LOCAL, Parameter
from graphd.facts.expressions import Call, Defined, Expr, Likely, Lookup
from graphd.languages.kit import field_parts, first_part
from graphd.languages.python.state import Context, Scope
from graphd.languages.python.vocabulary import FIXTURE_NAME

_GIVEN_NAME: Final = re.compile(r"""[(,]name=["'](\w+)["']""")
_PARAMETRIZED: Final = re.compile(rb"""parametrize\(\s*(?:argnames=)?("[^"]*"|'[^']*'|[(\[][^)\]]*)""")
_PATCH_THAT_PASSES: Final = re.compile(r"""@[\w.]*patch(\(|\.object\([^,]*,)[^,]*(,(?!new=)\w+=.*|,?\))""")


def fixture_flags(context: Context, decorators: Sequence[Node]) -> int:
    is_automatic = any("autouse=True" in _squeezed(context, decorator) for decorator in decorators)
    return INJECTED | (FIXTURE if is_automatic else 0)


def name_fixture(context: Context, index: int, decorators: Sequence[Node], scope: Scope) -> str:
    """The name by which a fixture is asked for. One that `name=` gives is an alias, which no plain name finds."""
    fixture = context.facts[index]
    for decorator in decorators:
        if context.spells(decorator, b"fixture") and (given := _GIVEN_NAME.search(_squeezed(context, decorator))):
            context.facts.define(given[1], "alias", fixture.parent, INJECTED | LOCAL | EXPORT_ONLY, Defined(index))
            context.use(fixture.name, Defined(index), scope, decorator, alias=given[1])
            return given[1]
    return fixture.name


def ask_for_fixtures(
    context: Context, node: Node, own_name: str, passed: list[Parameter], decorators: Sequence[Node], body: Scope
) -> None:
    """Each parameter names a fixture, unless it has a default or a decorator supplies it."""
    if not passed:
        return
    name_nodes = [first_part(part) or part for part in field_parts(node, "parameters")]
    by_name = {context.text(name): name for name in name_nodes}
    patches = sum(_PATCH_THAT_PASSES.fullmatch(_squeezed(context, decorator)) is not None for decorator in decorators)
    supplied = _parametrized(context, node)
    for parameter in passed[patches:]:
        name = parameter.name
        if parameter.optional or name in supplied or name not in by_name:
            continue
        fixture = Lookup(FIXTURE_NAME, Defined(body.holder), name) if name == own_name else requested(name, body)
        context.use(name, fixture, body, by_name[name])
        # It is only likely, as a test may override the fixtures that its own fixtures ask for.
        body.names[name] = body.names[name] or Likely(Call(fixture))


def requested(name: str, scope: Scope) -> Expr:
    index = scope.frame.class_index
    return Lookup(FIXTURE_NAME, None if index is None else Defined(index), name)


def _parametrized(context: Context, function: Node) -> set[str]:
    """The names that the marks on a function, or on a class around it, give values to."""
    names: set[str] = set()
    around = function.parent if context.source.rfind(b"parametrize", 0, function.start_byte) >= 0 else None
    while around is not None:
        for decorator in around.named_children[:-1] if around.type == "decorated_definition" else ():
            listed = _PARAMETRIZED.search(context.source, decorator.start_byte, decorator.end_byte)
            if listed and not context.spells(decorator, b"indirect"):
                names.update(re.findall(r"\w+", listed[1].decode(errors="replace")))
        around = around.parent
    return names


def _squeezed(context: Context, node: Node) -> str:
    return "".join(context.text(node).split())
