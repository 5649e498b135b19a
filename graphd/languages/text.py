"""Files that are no code to graphd, of which it keeps the words: templates, settings, scripts, docs."""

import codecs
import re
from typing import Final

from msgspec.structs import replace

from graphd.facts.compression import compress
from graphd.facts.packed import PackedFacts
from graphd.facts.resources import outlined
from graphd.facts.words import MAX_KEPT_TEXT_BYTES, any_words, words_of_text

MAX_SEARCHED_BYTES: Final = 32 * 1024 * 1024
TOO_LARGE: Final = b"\x01 a file too large to search \x01"
"""It stands in for the bytes of a larger file, which are never read."""
SNIFFED_BYTES: Final = 8000
"""As for git, a file is binary if a NUL stands among so many first bytes."""

_BINARY: Final = (
    "7z a avi avif bin bmp bz2 class db dll dylib eot exe flac gif gz ico jar jpeg jpg mo mov mp3 mp4 npy npz o ogg "
    "onnx otf parquet pdf pkl png pt pyc pyd safetensors so sqlite sqlite3 svg swp tar tgz tif tiff ttf wasm wav webm "
    "webp whl woff woff2 xz zip zst"
)
_TRANSLATIONS: Final = "arb po pot resx strings stringsdict xlf xliff"
_LEFT_OUT: Final = re.compile(
    rf".*\.(?:{'|'.join(map(re.escape, f'{_BINARY} {_TRANSLATIONS} lock lockb lockfile map'.split()))})"
    r"|.*[.-]min\.\w+|.*[.-]lock\.(?:json|ya?ml|hcl|toml)|npm-shrinkwrap\.json|go\.(?:work\.)?sum|pylock\.(?:.*\.)?toml"
    r"|graphd\.toml|\.git(?:ignore|attributes|modules)?|\.#.*|.*~",
    re.IGNORECASE | re.DOTALL,
)
_WIDE_MARKS: Final = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def is_searched(file_name: str) -> bool:
    """Not git's and graphd's own settings, lock files, translations, source maps, minified and binary files."""
    return not _LEFT_OUT.fullmatch(file_name)


def is_binary(data: bytes) -> bool:
    return data.find(b"\0", 0, SNIFFED_BYTES) >= 0 and not data.startswith(_WIDE_MARKS)


def encoding_of(data: bytes) -> str:
    return "utf-16" if data.startswith(_WIDE_MARKS) else "utf-8"


def text_facts(text: bytes) -> PackedFacts:
    if text == TOO_LARGE:
        return replace(outlined(b""), words=any_words())
    kept = compress(text) if len(text) <= MAX_KEPT_TEXT_BYTES else b""
    return replace(outlined(text), text=kept, words=words_of_text(text))
