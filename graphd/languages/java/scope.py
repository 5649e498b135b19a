"""What the extractor knows at one point of a file."""

from dataclasses import dataclass, field

from graphd.facts.expressions import FILE, Expr


@dataclass(slots=True)
class Body:
    """A class being walked, or the file."""

    index: int = FILE
    name: str = ""
    outer: "Body | None" = None
    is_interface: bool = False
    is_hidden: bool = False
    """Other packages cannot name it."""
    superclass: tuple[str, Expr] | None = None
    fields: dict[str, Expr] = field(default_factory=dict)
    abstract_methods: list[int] = field(default_factory=list)
    has_constructor: bool = False

    def enclosing(self, name: str) -> "Body | None":
        body: Body | None = self
        while body is not None and body.name != name:
            body = body.outer
        return body


@dataclass(slots=True)
class Scope:
    body: Body
    source: int
    """The definition that holds the code."""
    variables: dict[str, Expr]
    types: dict[str, int]
    """Type parameters and local classes. It is shared between scopes, so replace it rather than change it."""
    returns: Expr = None
    results: list[Expr] | None = None
    """In a lambda, what it has been seen to return."""

    def inner(self) -> "Scope":
        return Scope(self.body, self.source, self.variables.copy(), self.types, self.returns, self.results)

    def of(self, definition: int) -> "Scope":
        return Scope(self.body, definition, self.variables.copy(), self.types)
