"""Where and how a file uses a name."""

import struct
from collections.abc import Iterable
from typing import Final, Literal, NamedTuple, TypeAlias, get_args

import msgspec

from graphd.facts.expressions import Expr

Edge: TypeAlias = Literal["calls", "references", "imports", "inherits", "requests", "renders"]
Role: TypeAlias = Literal[
    "read",
    "write",
    "call",
    "construct",  # for syntax that says so, such as `new`
    "implement",
    "match",  # in a pattern
    "import",
    "probe",  # the code allows for the name to be missing, as a look-up with a default does
    # These stand beside another site of the same name, and say what the code around it takes for granted.
    "fill",  # the name is a type or one of its fields, and the shape lists all the fields that a literal gives
    "cover",  # the name is a variant, and the keywords are all the variants of a match that has to be exhaustive
    "convert",  # the name's value is used where another type is expected
]
"""What the code does with the name."""
Keywords: TypeAlias = tuple[str, ...]


class CallShape(msgspec.Struct, frozen=True, gc=False):
    """The arguments of a call, without their values."""

    positional: int = 0
    """Spreads are not counted."""
    keywords: Keywords = ()
    spreads: bool = False
    """It passes an unknown number of further arguments by position, as `f(*items)` does."""
    spreads_keywords: bool = False
    """It passes unknown further arguments by name, as `f(**options)` does."""


class Site(NamedTuple):
    """One place at which a name is used."""

    holder: int
    """The index of the definition whose code it is in."""
    offset: int
    """Lines from the start of the holder's symbol, so that an edit leaves other symbols' sites as they were."""
    column: int
    """Bytes from the start of the line."""
    role: Role
    shape: CallShape | None
    """None unless arguments are passed."""


class PackedSites(msgspec.Struct, array_like=True, frozen=True, omit_defaults=True, gc=False):
    """Sites are most of a file's facts, so each is a row of 16 bytes."""

    rows: bytes
    keywords: tuple[Keywords, ...] = ()
    """The distinct lists of keywords. A row refers to one by its position, from 1."""

    def unpack(self) -> list[Site]:
        sites = []
        for holder, offset, column, bits, positional, keywords in _ROW.iter_unpack(self.rows):
            shape = None
            if bits & _HAS_SHAPE:
                names = self.keywords[keywords - 1] if keywords else ()
                shape = CallShape(positional, names, bool(bits & _SPREADS), bool(bits & _SPREADS_KEYWORDS))
            sites.append(Site(holder, offset, column, _ROLES[bits & _ROLE_BITS], shape))
        return sites

    def places(self) -> list[tuple[int, int]]:
        """The holder and the offset of each site. Most queries need no more, and this is several times faster."""
        return list(_PLACE.iter_unpack(self.rows))


class Use(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """The sites at which a file uses one name for one thing."""

    target: Expr
    """What the name denotes. Where arguments choose among overloads, it is the whole `Call`."""
    edge: Edge
    sites: PackedSites
    alias: str = ""
    """A further name that this use gives to its target."""


UNNAMED: Final = "*"
"""As an alias: the use hands its target on as its own file's default export, under that file's `import_names`."""

_ROW: Final = struct.Struct("<IiIBBH")
_PLACE: Final = struct.Struct("<Ii8x")
_ROLES: Final[tuple[Role, ...]] = get_args(Role)
_ROLE_CODES: Final = {role: code for code, role in enumerate(_ROLES)}
_ROLE_BITS, _HAS_SHAPE, _SPREADS, _SPREADS_KEYWORDS = 0b1111, 1 << 4, 1 << 5, 1 << 6
_MAX_POSITIONAL, _MAX_KEYWORD_LISTS = 2**8 - 1, 2**16 - 1


def pack_site(holder: int, offset: int, column: int, role: Role, shape: CallShape | None) -> PackedSites:
    """Most uses have one site, with no arguments or plain ones, and this packs those several times faster."""
    if shape is None:
        return PackedSites(_ROW.pack(holder, offset, column, _ROLE_CODES[role], 0, 0))
    if shape.keywords or shape.spreads or shape.spreads_keywords or shape.positional > _MAX_POSITIONAL:
        return pack_sites([(holder, offset, column, role, shape)])
    return PackedSites(_ROW.pack(holder, offset, column, _ROLE_CODES[role] | _HAS_SHAPE, shape.positional, 0))


def pack_sites(sites: Iterable[tuple[int, int, int, Role, CallShape | None]]) -> PackedSites:
    """Takes the fields of `Site` as plain tuples. What a row has no room for counts as spread, and so as unknown."""
    rows = []
    keyword_lists: dict[Keywords, int] = {}
    for holder, offset, column, role, shape in sites:
        bits, positional, keywords = _ROLE_CODES[role], 0, 0
        if shape is not None:
            bits |= _HAS_SHAPE
            positional = shape.positional
            if shape.spreads or positional > _MAX_POSITIONAL:
                bits, positional = bits | _SPREADS, min(positional, _MAX_POSITIONAL)
            if shape.keywords and len(keyword_lists) < _MAX_KEYWORD_LISTS:
                keywords = keyword_lists.setdefault(shape.keywords, len(keyword_lists) + 1)
            if shape.spreads_keywords or (shape.keywords and not keywords):
                bits |= _SPREADS_KEYWORDS
        rows.append(_ROW.pack(holder, offset, column, bits, positional, keywords))
    return PackedSites(b"".join(rows), tuple(keyword_lists))
