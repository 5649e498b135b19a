"""The aliases in a tool's configuration that is code, such as vite.config.ts. It is read, and never run."""

import re
from collections.abc import Iterator
from typing import Any, Final

from tree_sitter import Node

from graphd.languages.kit import child, parts
from graphd.languages.typescript import alias_settings
from graphd.languages.typescript.alias_settings import UNREAD, Regex
from graphd.languages.typescript.conventions import HOLE
from graphd.languages.typescript.nodes import unwrapped
from graphd.languages.typescript.state import Context
from graphd.languages.typescript.written_paths import constant_value, written_path

_SETTING: Final = re.compile(rb"\b(?:alias|resolveAlias|moduleNameMapper|modulePaths|modules|root)\b")
_RELATIVE_PATH: Final = re.compile(rb"""(?<!from )(?<!import\()(?<!require\()["'](\.\.?/[\w./-]++)["']""")
_MAX_SETTINGS: Final = 100
_MAX_VALUES: Final = 5000


def read(context: Context) -> dict[str, Any]:
    matches = list(_SETTING.finditer(context.source))
    aliases = [UNREAD] if context.root.has_error or len(matches) > _MAX_SETTINGS else []
    roots: list[str] = []
    for match in matches[:_MAX_SETTINGS]:
        name = context.root.named_descendant_for_byte_range(*match.span())
        if name is not None and name.type == "string_fragment":
            name = name.parent
        if name is None or (setting := _set_to(context, name)) is None:
            continue
        if match[0] == b"moduleNameMapper":
            aliases += alias_settings.of_jest(setting, _beside(context, name, "rootDir"))
        elif match[0] in (b"alias", b"resolveAlias"):
            # In webpack's list of aliases, each entry has its target under this name too.
            aliases += alias_settings.of_bundler(setting) if _beside(context, name, "name") is None else ()
        elif match[0] != b"root" or b"module-resolver" in context.source:
            roots += alias_settings.roots_in(setting, _beside(context, name, "rootDir"))
    named = sorted({path.decode() for path in _RELATIVE_PATH.findall(context.source)})
    return alias_settings.as_notes(aliases, roots) | ({"named_paths": named} if named else {})


def _set_to(context: Context, name: Node) -> object:
    """What the code sets the setting of this name to, or adds to it. None if it does neither here."""
    around = name.parent
    if around is None:
        return None
    if name.type == "shorthand_property_identifier":
        return plain_value(context, name)
    if around.type == "pair" and child(around, "key") == name:
        return plain_value(context, child(around, "value"))
    if around.type == "call_expression" and (listed := child(around, "arguments")):  # Rollup's `alias({entries})`
        options = plain_value(context, next(iter(parts(listed)), None))
        return options.get("entries") if isinstance(options, dict) else None
    return _changed_to(context, around) if around.type == "member_expression" else None


def _changed_to(context: Context, setting: Node) -> object:
    """As by `resolve.alias = {}`, `resolve.alias["@"] = x` or `resolve.alias.set("@", x)`."""
    around = setting.parent
    if around is None:
        return None
    if around.type == "assignment_expression" and child(around, "left") == setting:
        return plain_value(context, child(around, "right"))
    statement = around.parent
    if around.type not in ("subscript_expression", "member_expression") or statement is None:
        return None
    member = context.text(child(around, "property"))
    if statement.type == "assignment_expression" and child(statement, "left") == around:
        return {
            member or written_path(context, child(around, "index")): plain_value(context, child(statement, "right"))
        }
    entries: dict[str, object] = {}
    while member == "set" and statement is not None and (listed := child(statement, "arguments")):
        if len(arguments := parts(listed)) == 2:
            entries[written_path(context, arguments[0])] = plain_value(context, arguments[1])
        chained = statement.parent
        member, statement = context.text(chained and child(chained, "property")), chained and chained.parent
    return entries or (HOLE if member in ("push", "unshift", "merge") else None)


def _beside(context: Context, name: Node, key: str) -> object:
    """Another setting of the same object."""
    pair = name.parent
    holder = pair.parent if pair is not None and pair.type == "pair" else pair
    for other in parts(holder) if holder else ():
        if other.type == "pair" and _key(context, child(other, "key")) == key:
            return plain_value(context, child(other, "value"))
    return None


def plain_value(context: Context, node: Node | None, steps: Iterator[int] | None = None, depth: int = 0) -> object:
    """As plain data, with HOLE for what cannot be told."""
    steps = steps or iter(range(_MAX_VALUES))
    if node is None or next(steps, None) is None or depth > 10:
        return HOLE
    node = unwrapped(node)
    match node.type:
        case "identifier" | "shorthand_property_identifier" if context.text(node) != "__dirname":
            return plain_value(context, constant_value(context, node), steps, depth + 1)
        case "true" | "false":
            return node.type == "true"
        case "regex":
            return Regex(context.text(child(node, "pattern")))
        case "spread_element":
            return plain_value(context, next(iter(parts(node)), None), steps, depth + 1)
        case "array":
            return [plain_value(context, item, steps, depth + 1) for item in parts(node)]
        case "object":
            entries: dict[str, object] = {}
            for entry in parts(node):
                value = plain_value(context, child(entry, "value") or entry, steps, depth + 1)
                if entry.type == "spread_element":
                    entries |= value if isinstance(value, dict) else {HOLE: HOLE}
                else:
                    entries[_key(context, child(entry, "key") or entry)] = value
            return entries
    return written_path(context, node)


def _key(context: Context, key: Node | None) -> str:
    if key is not None and key.type == "computed_property_name":
        return written_path(context, next(iter(parts(key)), None))
    return written_path(context, key) if key is not None and key.type == "string" else context.text(key)
