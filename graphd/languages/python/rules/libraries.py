"""What is known of the members of a library's classes."""

import builtins
import collections
import collections.abc
import enum
import re
from typing import Final

from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import bases_of
from graphd.graph.resolve.values import Foreign
from graphd.graph.symbols import Symbol
from graphd.languages.python.vocabulary import MODEL

_PYDANTIC: Final = r"model_.*|dict|json|copy|schema.*|parse_.*|construct|validate|from_orm|Config"
_ENUM: Final = r"name|value|_.*_"
_CHOICES: Final = rf"{_ENUM}|labels?|names|values|choices"
_ORM: Final = (
    r"a?(save|delete|refresh_from_db)|save_base|(full_)?clean(_fields)?|validate_.*|from_db|check|get_.*_display"
    r"|get_(next|previous)_.*|id|pk|objects|.*_id|.*_set|query|metadata|registry|Meta|_meta|_state"
)
_TEST_CASE: Final = (
    r"(assert|fail|skip|(async)?([sS]etUp|[tT]earDown)|_|.*[cC]lient|.*Cleanup).*"
    r"|id|run|debug|subTest|enterContext|maxDiff|longMessage|settings|databases|fixtures|mktemp|patch"
)
_MEMBERS: Final = {
    **dict.fromkeys(("ABC", "Generic", "Protocol", "Struct", "TypedDict"), "__.*__"),
    **dict.fromkeys(("BaseModel", "BaseSettings"), _PYDANTIC),
    **dict.fromkeys(("Enum", "ReprEnum", "Flag"), _ENUM),
    **dict.fromkeys(("Choices", "IntegerChoices", "TextChoices"), _CHOICES),
    "NamedTuple": r"count|index|_\w+",
    "TestCase": _TEST_CASE,
}
"""By a class's name, a pattern for the members that it may have besides the special ones."""


def library_bases(graph: Graph, symbol: Symbol) -> set[str]:
    """The names of a class's ancestors from outside the repository."""
    names = set()
    for ancestor in lineage.of(graph, symbol).ancestors:
        if ancestor.file.is_library:
            names.add(ancestor.name)
        else:
            names.update(base.name for base in bases_of(graph, ancestor) if isinstance(base, Foreign))
    return names


def library_has(graph: Graph, symbol: Symbol, name: str) -> bool | None:
    """Whether a class inherits the member from a library. None if that is not known."""
    is_a_model = bool(members.in_class(graph, symbol, MODEL))
    answers = {_class_has(base, name, is_a_model) for base in library_bases(graph, symbol)}
    if True in answers:
        return True
    return None if None in answers or lineage.of(graph, symbol).has_unknown_base else False


def _class_has(base: str, name: str, is_a_model: bool) -> bool | None:
    pattern = _ORM if is_a_model and base in ("Model", "DeclarativeBase") else _MEMBERS.get(base)
    if pattern is not None:
        return None if re.fullmatch(f"{pattern}|__.*__", name) else False
    modules = (builtins, enum, collections.abc, collections)
    standard = next((found for module in modules if isinstance(found := getattr(module, base, None), type)), None)
    return None if standard is None else hasattr(standard, name) or (name == "data" and base.startswith("User"))
