"""How markup spells the names of components and props."""

import posixpath
import re
from typing import Final

from graphd.languages.typescript.conventions import CHILDREN, EMPTY_LITERAL, NAMELESS, stem_of
from graphd.languages.typescript.implied import implied_names

MODEL: Final = "modelValue"
"""The prop that a bare `v-model` gives."""

_UNSPELLED: Final = ("default", MODEL, CHILDREN, EMPTY_LITERAL, NAMELESS)
_HYPHEN: Final = re.compile(r"-(\w)")
_RESPELLED: Final = re.compile(rb"\b\w++(?:-\w++)+|(?<=<)[a-z]\w*+")


def camel_case(name: str) -> str:
    return _HYPHEN.sub(lambda match: match[1].upper(), name)


def capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]


def tag_of_file(path: str) -> str:
    """`TagList`, for `tag-list.vue` and for `TagList/index.vue`."""
    folder, stem = posixpath.split(stem_of(path))
    return capitalised(camel_case(posixpath.basename(folder) or stem if stem == "index" else stem))


def disguised_names(piece: bytes) -> set[str]:
    names = {camel_case(name.decode()) for name in set(_RESPELLED.findall(piece))}
    return {*names, *map(capitalised, names), *_UNSPELLED, *implied_names(piece)}
