"""Finds, adds, updates and removes graphd's entries in a settings file. Where `launch` is None, they are removed."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from importlib import resources
from itertools import pairwise
from typing import Any

from graphd.frontends.setup.documents import Document, Keys
from graphd.frontends.setup.files import ProjectFile, SettingsFile
from graphd.frontends.setup.hosts import FORMER_MATCHERS, Hooks, Plugin, Servers
from graphd.frontends.setup.launch import Launch, arguments_of

_PLUGIN_MARK = "// Written by `graphd init`"
_PLUGIN_COMMAND = re.compile(r"^const COMMAND = (\[.*\])$", re.MULTILINE)


def server_words(document: Document, servers: Servers) -> list[str] | None:
    server = document.get((servers.key, "graphd"), dict)
    if server is None:
        return None
    parts = (server.get("command") or "", server.get("args", []))
    return [str(word) for part in parts for word in (part if isinstance(part, list) else [part])]


def edit_server(file: SettingsFile, servers: Servers, launch: Launch | None) -> None:
    def spelled(words: list[str]) -> dict[str, Any]:
        return {"command": words[0], "args": words[1:]} if servers.has_args else {"command": words}

    document, keys = file.document, (servers.key, "graphd")
    words = server_words(document, servers)
    if words is None:
        if launch is not None:
            document.put(keys, {**servers.fields, **spelled(launch.words("mcp", servers.root_variable))})
            file.notes.append("add the graphd MCP server")
    elif (arguments := arguments_of(words, "mcp")) is None:
        file.notes.append("keep the server named graphd, which is started in a way of your own")
    elif launch is None:
        document.remove(keys)
        document.prune(keys[:-1])
        file.notes.append("remove the graphd MCP server")
    elif (wanted := launch.updated(arguments)) != words:
        for key, value in spelled(wanted).items():
            if document.get((*keys, key), object) != value:
                document.put((*keys, key), value)
        file.notes.append(f"start the graphd MCP server with {shlex.join(wanted)}")


def hook_commands(document: Document, hooks: Hooks, event: str) -> Iterator[tuple[Keys, list[str]]]:
    """The place and the words of each command that runs graphd's hook on this event."""
    lists: list[Keys] = [(*hooks.keys, event)]
    if hooks.is_grouped:
        lists = [(*lists[0], group, "hooks") for group in range(len(document.get(lists[0], list) or ()))]
    for keys in lists:
        for index, hook in enumerate(document.get(keys, list) or ()):
            try:
                words = shlex.split(str(hook["command"]))
            except (TypeError, KeyError, ValueError):  # some other kind of hook
                continue
            if any(os.path.basename(one) == "graphd" and other == "hook" for one, other in pairwise(words)):
                yield (*keys, index), words


def edit_hooks(file: SettingsFile, hooks: Hooks, launch: Launch | None) -> None:
    document = file.document
    if launch is not None:
        for key, value in hooks.header.items():
            if key not in document.data():
                document.put((key,), value)
    found = {event: list(hook_commands(document, hooks, event)) for event in hooks.events}
    is_wrapped = any(_is_wrapped(document, keys, words) for present in found.values() for keys, words in present)
    for event, present in found.items():
        if launch is not None and not present and is_wrapped:
            file.notes.append(f"leave the {event} hook for you to add, as you run graphd in a way of your own")
        elif launch is not None and not present:
            _add_hook(document, hooks, event, {"command": shlex.join(launch.words("hook")), **hooks.fields})
            file.notes.append(f"add the {event} hook")
        for keys, words in reversed(present):
            _edit_hook(file, hooks, event, keys, words, launch)
    if launch is None and file.changed and document.data() == hooks.header:
        for key in hooks.header:
            document.remove((key,))


def _is_wrapped(document: Document, keys: Keys, words: list[str]) -> bool:
    return arguments_of(words, "hook") is None or shlex.join(words) != document.get((*keys, "command"), str)


def _add_hook(document: Document, hooks: Hooks, event: str, hook: dict[str, object]) -> None:
    keys = (*hooks.keys, event)
    matcher = {"matcher": hooks.events[event]} if hooks.events[event] else {}
    entry = {**matcher, "hooks": [hook]} if hooks.is_grouped else {**matcher, **hook}
    document.put((*keys, len(document.get(keys, list) or ())), entry)


def _edit_hook(
    file: SettingsFile, hooks: Hooks, event: str, keys: Keys, words: list[str], launch: Launch | None
) -> None:
    document, arguments = file.document, arguments_of(words, "hook")
    if arguments is None or _is_wrapped(document, keys, words):
        file.notes.append(f"keep the {event} hook, which runs graphd in a way of your own")
        return
    entry = keys[:-2] if hooks.is_grouped else keys
    shares_its_group = hooks.is_grouped and len(document.get(keys[:-1], list)) > 1
    if launch is None:
        document.remove(keys if shares_its_group else entry)
        document.prune(entry[:-1])
        file.notes.append(f"remove the {event} hook")
        return
    if (wanted := launch.updated(arguments)) != words:
        document.put((*keys, "command"), shlex.join(wanted))
        file.notes.append(f"run the {event} hook with {shlex.join(wanted)}")
    if hooks.events[event] and document.get((*entry, "matcher"), object) in FORMER_MATCHERS:
        if shares_its_group:  # the user's hooks keep their matcher
            _add_hook(document, hooks, event, document.get(keys, dict))
            document.remove(keys)
        else:
            document.put((*entry, "matcher"), hooks.events[event])
        file.notes.append(f"run the {event} hook after shell commands too")


def plugin_words(file: ProjectFile) -> list[str] | None:
    """None if there is no plugin. Empty for one that the user took over."""
    if not file.text:
        return None
    command = _PLUGIN_COMMAND.search(file.text)
    return [str(word) for word in json.loads(command[1])] if command and file.text.startswith(_PLUGIN_MARK) else []


def edit_plugin(file: ProjectFile, plugin: Plugin, launch: Launch | None) -> None:
    if file.text and not file.text.startswith(_PLUGIN_MARK):
        file.notes.append("keep this plugin, which is your own")
        return
    if launch is None:
        file.rewrite("")
    else:
        template = resources.files("graphd.frontends.setup").joinpath(plugin.template).read_text()
        file.rewrite(template.replace("COMMAND = []", f"COMMAND = {json.dumps(launch.words('hook'))}"))
    if file.changed:
        file.notes.append("write the plugin that runs the hooks" if launch else "remove the plugin")
