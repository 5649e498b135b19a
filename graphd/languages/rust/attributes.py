"""What attributes say of the item after them."""

import re
from typing import Final, NamedTuple

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, INJECTED, TEST
from graphd.facts.names import words
from graphd.languages.rust.macros import Macros
from graphd.languages.rust.scope import Scope

_INERT: Final = words(
    b"allow async_recursion async_trait automatically_derived cfg cold deny deprecated derive doc expect forbid ignore"
    b" inline instrument macro_export macro_use must_use non_exhaustive path repr should_panic skip stable"
    b" target_feature track_caller unstable warn"
)
"""These register nothing, and name no item of the repository."""
_HELPERS: Final = frozenset({"serde", "error", "arg", "clap", "command", "structopt", "strum", "default", "pin"})
_TESTS_WITH_CASES: Final = frozenset({"rstest", "test_case", "test_matrix", "parameterized"})
_TEST: Final = re.compile(r"(?:\w+_)?test|quickcheck|proptest")
_QUOTED_PATH: Final = re.compile(r'=\s*"((?:\w+::)*\w+)(?:::<[^"]*)?"')
_NOT_PATHS: Final = re.compile(r'\b(?:rename\w*|alias|tag|content|feature|target_\w+|name|long|doc)\s*=\s*"[^"]*"')
_PATH: Final = re.compile(r'\bpath\s*=\s*r?"([^"\0]*)"')


class Attributes(NamedTuple):
    first: Node | None = None
    """Where the item's text starts: its first attribute."""
    nodes: tuple[Node, ...] = ()
    names: tuple[str, ...] = ()
    text: str = ""

    @property
    def flags(self) -> int:
        flags = 0
        for name in self.names:
            if name in _TESTS_WITH_CASES or _TEST.fullmatch(name):
                flags |= TEST
            elif name == "fixture":
                flags |= INJECTED | ENTRY
            elif name == "cfg_attr":
                flags |= TEST if re.search(r",\s*(?:\w+::)*test\s*\)", self.text) else 0
            elif name not in _INERT and name not in _HELPERS:
                flags |= ENTRY
        return flags

    @property
    def has_cases(self) -> bool:
        return not _TESTS_WITH_CASES.isdisjoint(self.names)

    @property
    def paths(self) -> list[str]:
        """The files that a module may be in. The empty one is the usual place."""
        found = _PATH.findall(self.text)
        return found if found and "path" in self.names else [*found, ""]

    @property
    def derived(self) -> list[list[Node]]:
        """The segments of each path in a `derive`, which may stand inside a `cfg_attr`."""
        paths: list[list[Node]] = []
        waiting = [(node, False) for node in self.nodes]
        for node, is_list in waiting:
            previous = node
            for token in node.children:
                if token.type == "token_tree":
                    waiting.append((token, previous.text == b"derive"))
                elif is_list and token.is_named and not token.is_extra:
                    if previous.type != "::" or not paths:
                        paths.append([])
                    paths[-1].append(token)
                previous = token
        return paths


NO_ATTRIBUTES: Final = Attributes()


class Attributed(Macros):
    def attributes(self, items: list[Node]) -> Attributes:
        nodes = tuple([inner for each in items for inner in each.named_children if inner.type == "attribute"])
        names = tuple([self.last_word(each.named_child(0)) if each.named_child_count else "" for each in nodes])
        return Attributes(items[0], nodes, names, " ".join(map(self.text, nodes)))

    def walk_attributes(self, attributes: Attributes, scope: Scope) -> None:
        """Record the items that attributes name, as in `#[serde(default = "limit")]` or `#[arg(value_parser = f)]`."""
        for name, node in zip(attributes.names, attributes.nodes, strict=True):
            if name in _INERT or (arguments := node.child_by_field_name("arguments")) is None:
                continue
            text = _NOT_PATHS.sub("", self.text(arguments))
            self.facts.quoted.update(word for path in _QUOTED_PATH.findall(text) for word in path.split("::"))
            if re.search(r'\bwith\s*=\s*"', text):
                self.facts.quoted.update(("serialize", "deserialize"))
            tokens = arguments.children[1:-1]
            if name in _TESTS_WITH_CASES or name == "case":
                self.read_tokens(tokens, scope)
            elif name != "cfg_attr":
                self._walk_settings(tokens, scope)

    def _walk_settings(self, tokens: list[Node], scope: Scope) -> None:
        """Only what follows a `=` is code. The rest are the attribute's own words."""
        value: list[Node] | None = None
        for token in (*tokens, None):
            if token is None or token.type == ",":
                self.read_tokens(value or (), scope)
                value = None
            elif value is not None:
                value.append(token)
            elif token.type == "=":
                value = []
