"""What the extractor knows at one point of a file."""

from typing import Final

import msgspec

from graphd.facts.expressions import CALLABLES, FILE, VALUES, Expr

# Rust has more name spaces than the graph, but no scope can hold both a field and a macro.
FIELDS: Final = VALUES
MACROS: Final = VALUES
TERMS: Final = CALLABLES
"""Functions, constants and variants."""

CONVERSIONS: Final = {"into": "from", "try_into": "try_from", "parse": "from_str", "to_string": "fmt"}
"""Methods of the standard library that do nothing but call one of the repository's."""


class Items:
    """The items of one module or block."""

    __slots__ = ("index", "is_module", "macros", "names", "originals", "outer")

    def __init__(self, index: int, outer: "Items | None", is_module: bool) -> None:
        self.index = index
        """The definition that holds them."""
        self.outer = outer
        self.is_module = is_module
        self.names: set[str] = set()
        """Those of modules, types and imports, which hide a crate's."""
        self.originals: dict[str, str] = {}
        """For each renaming import and type alias, the name that it stands for."""
        self.macros: dict[str, int] = {}

    def declares(self, name: str) -> bool:
        items = self
        while name not in items.names:
            if items.is_module or items.outer is None:
                return False
            items = items.outer
        return True

    def modules(self) -> list[int]:
        """The modules around it in this file, innermost first."""
        found = []
        items: Items | None = self
        while items is not None:
            if items.is_module:
                found.append(items.index)
            items = items.outer
        return found

    def macro(self, name: str) -> int | None:
        items: Items | None = self
        while items is not None and name not in items.macros:
            items = items.outer
        return None if items is None else items.macros[name]


class Local(msgspec.Struct, gc=False):
    value: Expr
    is_open: bool = False
    """Its type is left for a later statement to tell, as after `let mut all = Vec::new()`."""


class Scope(msgspec.Struct):
    items: Items
    owner: int = FILE
    """The definition that holds the uses found here, and the items defined here."""
    locals: dict[str, Local] = {}
    generics: dict[str, int] = {}
    self_type: Expr = None
    self_name: str = ""
    returns: Expr = None
    member_flags: int | None = None
    """Set directly inside a trait or an impl block."""
    associated: dict[str, Expr] = {}
    """The associated types of the impl block."""
    folder: str = ""
    """What the inline modules around add to the directory in which `mod name;` looks."""
    item_flags: int = 0
    macro_name: str = ""
    """That of the macro in which the items stand."""
    wrapper: str = ""
    """The type in which the macro around puts each static."""
    macro_depth: int = 0
    is_template: bool = False
    """It is in the body of a macro, where items are not yet definitions."""

    def nested(self) -> "Scope":
        return msgspec.structs.replace(self, locals=self.locals.copy())

    def inside(self, index: int) -> "Scope":
        """The scope of an item, which sees no locals."""
        return msgspec.structs.replace(
            self, owner=index, locals={}, generics=self.generics.copy(), returns=None, member_flags=None, item_flags=0
        )
