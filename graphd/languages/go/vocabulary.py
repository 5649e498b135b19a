"""Names that the extractor, the layout and the library agree on, and what is known of the standard library."""

from typing import Final

from graphd.facts.definitions import ENTRY, PRIVATE, UNREACHABLE
from graphd.facts.keys import IMPLIED
from graphd.facts.names import words

# Members that stand for operators. Those with an underscore are declared in library/builtin.stub.
SIGNATURE: Final = "(signature)"
UNDERLYING: Final = "(underlying)"
ELEMENT: Final = "_element"
RANGE_VARIABLES: Final = ("_first", "_second")
KEY: Final = "_key"
KEYED_BY_VALUES: Final = "_keyedByValues"

REST: Final = "_rest"
"""The stub's type for the parameter `...T` of a function type."""

# An import specifier is an import path, or one of these.
OWN_PACKAGE: Final = ""
NAMED: Final = "="
"""Followed by a name: whichever of the file's imports declares itself to be the package of that name."""

LIBRARY: Final = {
    **dict.fromkeys(("cmp", "errors", "iter", "sync", "sync/atomic"), "helpers"),
    **dict.fromkeys(("fmt", "io"), "io"),
    **dict.fromkeys(("slices", "golang.org/x/exp/slices"), "slices"),
    "maps": "maps",
    "net/http": "http",
    "sort": "sort",
    "container/heap": "heap",
}
"""The packages that are described, and the stub that does it."""

BASIC_TYPES: Final = {
    name: name
    for name in words(
        b"any bool comparable complex64 complex128 error float32 float64 int int8 int16 int32 int64 string "
        b"uint uint8 uint16 uint32 uint64 uintptr"
    )
} | {"byte": "uint8", "rune": "int32"}

_WITHOUT_GENERICS: Final = words(
    b"C archive bufio bytes compress container context crypto database debug embed encoding expvar flag fmt go hash"
    b" html image index io log math mime net os path plugin reflect regexp runtime sort strconv strings syscall testing"
    b" text time unicode"
)

STANDARD_METHODS: Final = words(
    b"Accept Add Addr Align AppendBinary AppendText As At Begin BeginTx BlockSize Bounds CheckNamedValue Close"
    b" ColorModel ColumnConverter Columns Commit Connect Convert Cookies CryptBlocks Deadline Decrypt Dial DialContext"
    b" Done Draw Driver Enabled Encrypt Err Error ErrorCode Exec ExecContext Flush Format Generate Get Glob GoString"
    b" GobDecode GobEncode Handle Header Hijack Import ImportFrom Info Int63 Is IsBoolFlag IsDir IsValid IsZero"
    b" LastInsertId Len Less LocalAddr Lock LogValue ModTime Mode Name Network Next NonceSize NumInput Open"
    b" OpenConnector Overhead Ping Pop Prepare PrepareContext Public Push Query QueryContext RGBA Read ReadAt ReadByte"
    b" ReadDir ReadFile ReadFrom ReadRune RemoteAddr Reset ResetSession Rollback RoundTrip RowsAffected RuntimeError"
    b" Scan Seal Seed Seek ServeHTTP Set SetCookies SetDeadline SetReadDeadline SetWriteDeadline Sign Signal Size Stat"
    b" String Sub Sum Sum32 Sum64 Swap Sys Temporary Timeout Token Type Uint64 Unlock UnreadByte UnreadRune Unwrap"
    b" Value Visit WithAttrs WithGroup Write WriteAt WriteByte WriteHeader WriteString WriteTo XORKeyStream"
)
"""Methods that the standard library calls through its interfaces."""


def is_exported(name: str) -> bool:
    return name[:1].isupper()


def visibility(name: str) -> int:
    """The flags that a definition gets from its name. One that is named `_` is there for the compiler to check."""
    if name == "_":
        return PRIVATE | UNREACHABLE | ENTRY
    return 0 if is_exported(name) else PRIVATE


def is_plain_standard(import_path: str) -> bool:
    """Whether it is a standard package whose functions never return the type of an argument."""
    return import_path.partition("/")[0] in _WITHOUT_GENERICS


def implied_names(source: bytes) -> tuple[str, ...]:
    """Only these packages print a value by way of its methods."""
    return (IMPLIED,) if b"fmt" in source or b"log" in source or b"testing" in source else ()
