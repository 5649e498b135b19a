"""What a file says to a framework: the routes and names that it offers, and those that it asks for.

Like all facts, wires know nothing of other files. `graphd.frameworks` joins them when a query needs it.
"""

from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple, TypeAlias

import msgspec

from graphd.facts.expressions import Expr, either
from graphd.facts.sites import CallShape

ROUTE: Final = "route"
"""The kind of a `Route`, a `Router`, a `Mount` and a `Setting`."""
REQUEST: Final = "request"
"""The kind of a `Request` and a `Client`."""
LINK: Final = "link"
"""The kind of a `Request` that is only a link or a redirect."""
RELAY: Final = "relay"
"""The kind of a `Relay`."""
ADDS_ROUTES: Final = "adds routes"
"""The name of a `Setting` about a function that is passed a router and a route, and adds the route as it is."""
ROUTED_TEMPLATE: Final = "routed_template"
"""The kind of an `Offer` that says that some `Route` has this template, so that others need no table of routes."""


class _Part(msgspec.Struct, tag_field="op", array_like=True, frozen=True, omit_defaults=True, gc=False):
    """These stand beside expressions, so their tags start above theirs."""


class Argument(_Part, tag=100, frozen=True):
    """What the function around is passed at a position. The receiver is not counted."""

    position: int


class Address(_Part, tag=101, frozen=True):
    """The URL of the route that has this name."""

    name: "Text"


class Local(_Part, tag=102, frozen=True):
    """A value that no definition holds."""

    number: int
    """Within its file."""
    made_by: Expr = None
    """The function whose call gave it."""


class Handed(_Part, tag=103, frozen=True):
    """What a function is passed at a position, for one that may take several routers."""

    function: Expr
    position: int


Piece: TypeAlias = str | Argument | Address | Expr
"""Of a string. An expression names a constant or a function that may give one, and None is unknown."""
Text: TypeAlias = tuple[Piece, ...]
Place: TypeAlias = Local | Handed | Expr
"""Which router or client is meant. A function stands for those that it returns or is passed."""


class _Statement(msgspec.Struct, tag=True, array_like=True, frozen=True, omit_defaults=True, gc=False):
    pass


class Router(_Statement, frozen=True):
    """The value at `place` holds routes."""

    place: Place
    style: str
    """The name of the `PathStyle` in which its routes are written."""
    prefix: Text = ()
    namespace: Text = ()
    """It qualifies the names of its routes."""
    is_root: bool = False
    """It is served as it is, as an application is."""


class Mount(_Statement, frozen=True):
    """`parent` serves the routes of `child`."""

    parent: Place
    child: Place
    prefix: Text = ()
    style: str = ""
    """If not its parent's."""
    namespace: Text = ()
    replaces_prefix: bool = False
    """The child's own prefix is dropped."""


class Route(_Statement, frozen=True):
    router: Place
    path: Text
    subject: Expr
    """Its handler: a function, a class, or the definition around a function that has no name."""
    verbs: tuple[str, ...] = ()
    """In capitals. With none it takes any."""
    name: Text = ()
    style: str = ""
    """If not its router's. A route with a style needs no `Router`."""
    method: str = ""
    """Which method of a class runs, if not the one that is named after the verb."""
    wrapped: Expr = None
    """What stands beside or inside its handler, as middleware does. The functions among that serve it too."""
    middleware: Expr = None
    """What is sure to only run ahead of its handler. A request gets to it, but the route does not stand for it."""
    template: Text = ()
    """One that it is told to render, which then serves it too. An `Offer` of the kind `ROUTED_TEMPLATE` names it."""
    added_by: Expr = None
    """The function that it is passed to. It counts only if the `Setting` `ADDS_ROUTES` is about that function."""


class Setting(_Statement, frozen=True):
    """What bears on the routes that a framework puts together itself, such as a prefix for all of them."""

    name: str
    value: Text = ()
    about: Expr = None


class Client(_Statement, frozen=True):
    """The value or function at `place` makes requests, with `base` ahead of each URL."""

    place: Place
    base: Text = ()
    verb: str = ""
    """For the requests that give none."""
    through: Place = None
    """The client that it hands them to."""
    needs_client: bool = False
    has_base: bool = False
    """These say of `through` what a `Request`'s say of its client."""


class Request(_Statement, frozen=True):
    url: Text
    verb: str = ""
    """In capitals. Empty if it is not known."""
    client: Place = None
    needs_client: bool = False
    """It is a request only if `client` turns out to be a `Client`."""
    has_base: bool = False
    """If `client` is no known `Client`, something unknown may stand ahead of the URL."""
    usual_verb: str = ""
    """For when neither it nor its client gives one."""
    is_link: bool = False
    """It is left to a browser to make."""
    verb_from: Argument | None = None
    """For a `Relay` whose callers give the verb."""


class Offer(_Statement, frozen=True):
    """`subject` is what a name or a type stands for, in one kind of look-up."""

    kind: str
    subject: Expr
    name: Text = ()
    about: Expr = None
    shape: CallShape | None = None
    """What the framework passes it besides the arguments of an `Ask`. With None, those are not checked."""


class Ask(_Statement, frozen=True):
    """A look-up of a name or a type."""

    kind: str
    name: Text = ()
    about: Expr = None
    is_optional: bool = False
    """The code allows for it to find nothing."""
    shape: CallShape | None = None
    """The arguments with which it calls what it finds."""


class Relay(_Statement, frozen=True):
    """Each call of a function asks or requests, with its own arguments in the place of the `Argument`s."""

    function: int
    parameters: tuple[str, ...]
    says: Ask | Request


Statement: TypeAlias = Router | Mount | Route | Setting | Client | Request | Offer | Ask | Relay


class Wire(msgspec.Struct, array_like=True, frozen=True, gc=False):
    says: Statement
    holder: int
    """The index of the definition whose code it is in."""
    line: int
    column: int
    """Bytes from the start of the line."""
    digest: int
    """Of the code that says it."""

    @property
    def kind(self) -> str:
        return kind_of(self.says)

    @property
    def subject(self) -> Expr:
        says = self.says
        if isinstance(says, Route) and (others := [one for one in (says.wrapped, says.middleware) if one is not None]):
            return either(says.subject, *others)
        return says.subject if isinstance(says, Route | Offer) else None


class Offering(msgspec.Struct, frozen=True, gc=False):
    """A wire that asks for nothing, without its position. Most edits of a file leave these as they were."""

    says: Statement
    kind: str
    subject: Expr
    holder: int
    digest: int
    rank: int
    """Among its file's, in the order of the source."""


class Passed(NamedTuple):
    """One call, with the strings that each argument may be."""

    arguments: Sequence[Sequence[Text]]
    keywords: Mapping[str, Sequence[Text]]
    holder: int
    line: int
    column: int
    digest: int
    function: int | None
    """The one that it is in, whose `parameters` its own `Argument`s count."""
    parameters: tuple[str, ...]


class Wiring(msgspec.Struct, array_like=True, gc=False):
    wires: list[Wire] = []
    texts: dict[int, list[Text]] = {}
    """By definition, the strings that it may hold or return."""
    passed: list[Passed] = []
    """The calls that may be of the file's own wrappers, which spares most files a second reading for those."""


decode_wiring: Final = msgspec.msgpack.Decoder(Wiring).decode


def kind_of(says: Statement) -> str:
    if isinstance(says, Relay):
        return RELAY
    if isinstance(says, Request) and says.is_link:
        return LINK
    return says.kind if isinstance(says, Offer | Ask) else REQUEST if isinstance(says, Request | Client) else ROUTE


def takes_arguments(text: Text) -> bool:
    return any(isinstance(one, Argument) or (isinstance(one, Address) and takes_arguments(one.name)) for one in text)


def key_name(kind: str) -> str:
    """What a file with a wire of this kind is indexed under. A lagging file that may have one gets it as a name."""
    return f"__{kind}"
