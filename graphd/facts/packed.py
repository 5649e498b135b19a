"""A file's facts as they travel from a worker to the cache and the index."""

import msgspec


class PackedFacts(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A pure function of a file's bytes. Each part stays encoded until a query needs it."""

    keys: str = ""
    """The file's entries in the name index, separated by spaces."""
    declarations: bytes = b""
    """What other files can see. It holds no positions, so most edits leave it as it was."""
    outline: bytes = b""
    uses: bytes = b""
    text: bytes = b""
    """The source, compressed. Tests are ranked by the words that they share with a change."""
    syntax_errors: bool = False
    problem: str = ""
    """Why a manifest could not be understood."""


pack = msgspec.msgpack.Encoder().encode
unpack = msgspec.msgpack.Decoder(PackedFacts).decode
