"""What the configuration of Nuxt, or of a bundler's plugins, says about the folders that are imported from unasked."""

import re
from typing import Any, Final

from tree_sitter import Node

from graphd.languages.kit import child, field_parts
from graphd.languages.typescript.conventions import HOLE
from graphd.languages.typescript.nodes import unwrapped
from graphd.languages.typescript.state import Context
from graphd.languages.typescript.tool_configs import plain_value

_PLUGIN: Final = re.compile(rb"""import\s+(\w+)\s+from\s+["']unplugin-(auto-import|vue-components)/""")


def read(context: Context, is_a_config: bool) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if is_a_config and (config := _options_of(context, b"defineNuxtConfig") or _default_export(context)):
        settings = _of_nuxt(config)
    for local, plugin in _PLUGIN.findall(context.source):
        options = _options_of(context, local) or {}
        if plugin == b"auto-import":
            settings["imports"] = _paths(options.get("dirs"))
        else:
            has_prefix = options.get("directoryAsNamespace") is True
            folders = _paths(options.get("dirs", "src/components"))
            settings["components"] = [(folder, "", has_prefix) for folder in folders]
    return {"scans": kept} if (kept := {key: value for key, value in settings.items() if value is not None}) else {}


def _of_nuxt(config: dict[str, Any]) -> dict[str, Any]:
    imports, components = _table(config.get("imports")), config.get("components")
    server_imports = _table(_table(config.get("nitro")).get("imports"))
    stores = _paths(_table(config.get("pinia")).get("storesDirs"))
    return {
        "source": next(iter(_paths(config.get("srcDir"))), None),
        "layers": _paths(config.get("extends")) or None,
        "imports": [*_paths(imports.get("dirs")), *stores] or None,
        "server_imports": _paths(server_imports.get("dirs")) or None,
        "components": None if components in (None, True, HOLE) else _component_folders(components),
    }


def _component_folders(setting: object) -> list[tuple[str, str, bool]]:
    """Each folder, with its prefix and whether the folders below it are part of a name."""
    setting = _table(setting).get("dirs", setting)
    entries = [entry if isinstance(entry, dict) else {"path": entry} for entry in _listed(setting)]
    return [
        (path, "".join(_paths(entry.get("prefix"))), entry.get("pathPrefix") is not False)
        for entry in entries
        for path in _paths(entry.get("path"))
    ]


def _options_of(context: Context, function: bytes) -> dict[str, Any] | None:
    match = re.search(rb"\b%b\(" % function, context.source)
    name = match and context.root.named_descendant_for_byte_range(match.start(), match.end() - 1)
    arguments = field_parts(name.parent, "arguments") if name and name.parent else []
    return _object(context, arguments[0]) if arguments else None


def _default_export(context: Context) -> dict[str, Any] | None:
    values = (child(node, "value") for node in context.root.named_children if node.type == "export_statement")
    return next((_object(context, value) for value in values if value is not None), None)


def _object(context: Context, node: Node) -> dict[str, Any] | None:
    return _table(plain_value(context, node)) if unwrapped(node).type in ("object", "identifier") else None


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _paths(value: object) -> list[str]:
    return [path for path in _listed(value) if isinstance(path, str) and HOLE not in path]
