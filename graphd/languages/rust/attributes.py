"""What attributes say of the item after them."""

import re
from typing import Final, NamedTuple

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, INJECTED, TEST, WRAPPED
from graphd.facts.names import words
from graphd.languages.kit import Roles, child, first_part
from graphd.languages.rust.paths import last_name
from graphd.languages.rust.state import Context, Scope
from graphd.languages.rust.tokens import read_tokens, split

TESTS_WITH_CASES: Final = words(b"parameterized rstest test_case test_matrix")
_INERT: Final = words(
    b"allow async_recursion async_trait automatically_derived cfg cold deny deprecated derive doc expect forbid ignore"
    b" inline instrument macro_export macro_use must_use non_exhaustive path repr should_panic skip stable"
    b" target_feature track_caller unstable warn"
)
"""These register nothing, and name no item of the repository."""
_SETTINGS: Final = words(b"arg cfg_attr clap command default error pin serde structopt strum")
"""These register nothing either, but may name items."""
_ROLES: Final = Roles(
    {
        "|".join((r"(?:\w+_)?test", "quickcheck", "proptest", *TESTS_WITH_CASES)): TEST,
        "fixture": INJECTED | ENTRY,
        "|".join(_INERT | _SETTINGS): 0,
        r"export_name|main|no_mangle|unsafe|proc_macro\w*|py\w+|wasm_bindgen": ENTRY,
        ".*": ENTRY | WRAPPED,  # Any other may hand its item to a framework, and rewrite it.
    }
)
_CONDITIONAL_TEST: Final = re.compile(r",\s*(?:\w+::)*test\s*\)")
_QUOTED_PATH: Final = re.compile(r'=\s*"((?:\w+::)*\w+)(?:::<[^"]*)?"')
_NOT_PATHS: Final = re.compile(r'\b(?:rename\w*|alias|tag|content|feature|target_\w+|name|long|doc)\s*=\s*"[^"]*"')
_SERDE_MODULE: Final = re.compile(r'\bwith\s*=\s*"')
_MODULE_PATH: Final = re.compile(r'\bpath\s*=\s*r?"([^"\0]*)"')


class Attributes(NamedTuple):
    first: Node | None = None
    """Where the item's text starts."""
    nodes: tuple[Node, ...] = ()
    names: tuple[str, ...] = ()
    text: str = ""


_NO_ATTRIBUTES: Final = Attributes()


def attributes_of(context: Context, item: Node) -> Attributes:
    written = context.state.attributes.get(item.id)
    return _NO_ATTRIBUTES if written is None else parse_attributes(context, written)


def parse_attributes(context: Context, written: list[Node]) -> Attributes:
    nodes = tuple([inner for outer in written for inner in outer.named_children if inner.type == "attribute"])
    names = tuple([last_name(context, first_part(node)) for node in nodes])
    return Attributes(written[0], nodes, names, " ".join(map(context.text, nodes)))


def flags_of(attributes: Attributes) -> int:
    flags = TEST if "cfg_attr" in attributes.names and _CONDITIONAL_TEST.search(attributes.text) else 0
    for name in attributes.names:
        flags |= _ROLES.of(name)
    return flags


def module_paths(attributes: Attributes) -> list[str]:
    """The files that a module may be in. The empty one is the usual place."""
    found = _MODULE_PATH.findall(attributes.text)
    return found if found and "path" in attributes.names else [*found, ""]


def derived_paths(attributes: Attributes) -> list[list[Node]]:
    """The segments of each path in a `derive`, which may stand inside a `cfg_attr`."""
    paths: list[list[Node]] = []
    waiting = [(node, False) for node in attributes.nodes]
    for group, is_derive in waiting:
        previous = group
        for token in group.children:
            if token.type == "token_tree":
                waiting.append((token, previous.text == b"derive"))
            elif is_derive and token.is_named and not token.is_extra:
                if previous.type != "::" or not paths:
                    paths.append([])
                paths[-1].append(token)
            previous = token
    return paths


def read_attributes(context: Context, attributes: Attributes, scope: Scope) -> None:
    """Record the items that attributes name, as in `#[serde(default = "limit")]` or `#[arg(value_parser = f)]`."""
    for name, node in zip(attributes.names, attributes.nodes, strict=True):
        if name in _INERT or (arguments := child(node, "arguments")) is None:
            continue
        text = _NOT_PATHS.sub("", context.text(arguments))
        context.facts.quoted.update(word for path in _QUOTED_PATH.findall(text) for word in path.split("::"))
        if _SERDE_MODULE.search(text):
            context.facts.quoted.update(("serialize", "deserialize"))
        tokens = arguments.children[1:-1]
        if name in TESTS_WITH_CASES or name == "case":
            read_tokens(context, tokens, scope)
        elif name != "cfg_attr":
            for setting in split(tokens, (",",)):
                kinds = [token.type for token in setting]
                if "=" in kinds:  # Only what follows is code. The rest are the attribute's own words.
                    read_tokens(context, setting[kinds.index("=") + 1 :], scope)
