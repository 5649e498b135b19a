"""What names stand for at one point of a file."""

from graphd.facts.expressions import FILE, Expr, Member, Name


class Binding:
    __slots__ = (
        "assigned",
        "body",
        "definition",
        "field",
        "is_copy",
        "is_open",
        "is_overloaded",
        "is_set",
        "original",
        "specifier",
        "spelling",
        "value",
    )

    def __init__(self, value: Expr = None, spelling: str = "", is_set: bool = True) -> None:
        self.value = value
        self.spelling = spelling
        """The name under which its uses are indexed. A plain local has none, and its uses are no edges."""
        self.is_copy = False
        """It is a local that holds what `spelling` named, so that only a call of it is a further use."""
        self.is_set = is_set
        """Its type is settled: it has been declared with one, or with a telling value."""
        self.is_open = False
        """It is a top-level variable whose type is that of whatever is assigned to it."""
        self.is_overloaded = False
        self.original: Member | Name | None = None
        """What a top-level variable only renames, which a call of it calls too."""
        self.specifier = ""
        """The module that it stands for as a whole."""
        self.assigned: list[Expr] = []
        self.field = FILE
        """The field that gathers `assigned`, if it is read before it is set."""
        self.definition = FILE
        self.body = FILE
        """The definition that takes in the functions assigned to its properties."""


class Frame:
    """One function's body."""

    __slots__ = ("class_index", "is_named", "result", "returns", "this", "yields")

    def __init__(self, this: Expr = None, class_index: int = FILE) -> None:
        self.this = this
        self.class_index = class_index
        self.result: Expr = None
        """What it is expected to return."""
        self.is_named = False
        """It is a symbol, or is called where it stands."""
        self.returns: list[Expr] = []
        self.yields: list[Expr] = []


class Scope:
    __slots__ = ("definition", "frame", "is_ambient", "is_top", "names", "outer", "source", "types")

    def __init__(self, outer: "Scope | None", definition: int | None = None, frame: Frame | None = None) -> None:
        self.outer = outer
        self.definition: int = definition or (outer.definition if outer else FILE)
        """The parent of what is defined here."""
        self.source: int = definition or (outer.source if outer else FILE)
        """The definition that uses belong to."""
        self.frame: Frame = frame or (outer.frame if outer else Frame())
        self.is_top = outer is None
        """It is the file's or a namespace's, whose definitions are found by name."""
        self.is_ambient = False
        """What it defines is visible outside without `export`."""
        self.names: dict[str, Binding] = {}
        self.types: dict[str, Binding] = {}

    def find(self, name: str) -> Binding | None:
        scope: Scope | None = self
        while scope is not None:
            if name in scope.names:
                return scope.names[name]
            scope = scope.outer
        return None

    def find_type(self, name: str) -> Binding | None:
        scope: Scope | None = self
        while scope is not None:
            if name in scope.types:
                return scope.types[name]
            scope = scope.outer
        return None

    def of_function(self) -> "Scope":
        """Where a `var` belongs."""
        scope = self
        while not scope.is_top and scope.outer is not None and scope.outer.frame is scope.frame:
            scope = scope.outer
        return scope
