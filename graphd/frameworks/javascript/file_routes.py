"""The routes that Next.js, Nuxt, SvelteKit and Astro take from the paths of files."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Final, NamedTuple

from graphd.facts.definitions import LOCAL
from graphd.facts.expressions import FILE, Member, MembersOf
from graphd.facts.wires import ROUTE, Setting
from graphd.frameworks.framework import Framework
from graphd.frameworks.javascript.code import FAMILY, VERBS
from graphd.frameworks.routing.files import FileRoute, FileRoutes, settings
from graphd.frameworks.routing.styles import REST, SEGMENT, Parameter, PathStyle, with_parameters
from graphd.graph import Graph
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import known_strings, symbols_at
from graphd.languages.typescript import manifests
from graphd.languages.typescript.conventions import WHOLE
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading


def _parameter(match: re.Match[str]) -> Parameter:
    return Parameter(match[3] or "rest", REST if match[2] else SEGMENT, is_optional=match[1] == "[[")


_API: Final = PathStyle(
    name="file",
    read=with_parameters(r"(\[\[?)(\.\.\.)?([\w-]*)(?:=\w+)?\]\]?", _parameter),
    adds_slashes=True,
    last_slash="ignored",
)
_PAGE: Final = replace(_API, name="page", is_for_pages=True)

_BASE: Final = "base path"
_SCRIPT: Final = r"\.[cm]?[jt]sx?"
_HOMES: Final = (
    rf"(?:^|/)(?:app/(?:.*/)?(?:page|route)|pages/.*|server/(?:api|routes)/.*|\+(?:server|page)[^/]*)"
    rf"(?:{_SCRIPT}|\.vue|\.svelte|\.astro)\Z"
)
_GROUP: Final = re.compile(r"\([^.)][^)]*\)")
_REST: Final = re.compile(r"(?<!\[)\[\.\.\.\w*\]")


class _Served(NamedTuple):
    path: str
    exports: Sequence[str]
    verbs: tuple[str, ...] = ()
    is_a_page: bool = False


def _page(path: str, *exports: str) -> _Served:
    return _Served(path, ("default", *exports), ("GET",), is_a_page=True)


def _by_verb(path: str, for_any: str = "") -> list[_Served]:
    return [*(_Served(path, [verb], (verb,)) for verb in map(str.upper, VERBS)), _Served(path, [for_any])]


def _without_index(path: str) -> str:
    return re.sub(r"(?:^|/)index\Z", "", path)


def _without_groups(path: str) -> str:
    return "/".join(folder for folder in path.split("/") if not _GROUP.fullmatch(folder))


def _with_optional_rest(path: str) -> str:
    return _REST.sub(r"[\g<0>]", path)


def _next_app(path: str) -> list[_Served]:
    """A folder with `_` is private, one with `@` is a slot of a layout, and one with `(.` intercepts another route."""
    match = re.fullmatch(rf"(.*/)?(page|route){_SCRIPT}", path)
    folders = (match[1] or "").split("/")[:-1] if match else []
    if not match or any(folder.startswith(("_", "(.")) for folder in folders):
        return []
    url = _without_groups("/".join(folder for folder in folders if not folder.startswith("@"))).replace("%5F", "_")
    return _by_verb(url) if match[2] == "route" else [_page(url, "generateMetadata")]


def _next_pages(path: str) -> list[_Served]:
    match = re.fullmatch(rf"(?!_(?:app|document|error)\.)(.*)(?<!\.d){_SCRIPT}", path)
    url = _without_index(match[1]) if match else ""
    if f"{url}/".startswith("api/"):
        return [_Served(url, ["default"])]
    return [_page(url, "getServerSideProps", "getStaticProps")] if match else []


def _nitro(prefix: str) -> Callable[[str], list[_Served]]:
    def served(path: str) -> list[_Served]:
        match = re.fullmatch(rf"(.*?)(?:\.({'|'.join(VERBS)}))?(?:\.(?:dev|prod))?(?<!\.d){_SCRIPT}", path)
        verbs = (match[2].upper(),) if match and match[2] else ()
        return [_Served(prefix + _without_index(_without_groups(match[1])), ["default"], verbs)] if match else []

    return served


def _nuxt_pages(path: str) -> list[_Served]:
    match = re.fullmatch(r"(.*?)(?:\.(?:client|server))?\.(?:vue|[jt]sx)", path)
    return [_page(_with_optional_rest(_without_index(_without_groups(match[1]))))] if match else []


def _sveltekit(path: str) -> list[_Served]:
    folder, name = posixpath.split(path)
    url = _with_optional_rest(_without_groups(folder))
    if re.fullmatch(rf"\+server{_SCRIPT}", name):
        return _by_verb(url, "fallback")
    if re.fullmatch(rf"\+page(?:\.server)?{_SCRIPT}", name):
        return [_page(url)._replace(exports=["load"]), _Served(url, ["actions"], ("POST",))]
    return [_page(url)] if re.fullmatch(r"\+page(?:@.*)?\.svelte", name) else []


def _astro(path: str) -> list[_Served]:
    match = re.fullmatch(r"(.*)\.(astro|[jt]s)", path)
    if not match or "/_" in f"/{path}":
        return []
    url = _with_optional_rest(_without_index(match[1]))
    return [_page(url)] if match[2] == "astro" else _by_verb(url, "ALL")


class _Tool(NamedTuple):
    package: str
    config: str
    folders: Sequence[tuple[Sequence[str], Callable[[str], list[_Served]]]]
    """Of each group of folders, the first that exists is read."""


_TOOLS: Final = (
    _Tool("next", "next.config", [(("app", "src/app"), _next_app), (("pages", "src/pages"), _next_pages)]),
    _Tool(
        "nuxt",
        "nuxt.config",
        [
            (("server/api", "src/server/api"), _nitro("api/")),
            (("server/routes", "src/server/routes"), _nitro("")),
            (("app/pages", "pages", "src/pages"), _nuxt_pages),
        ],
    ),
    _Tool("@sveltejs/kit", "", [(("src/routes",), _sveltekit)]),
    _Tool("astro", "astro.config", [(("src/pages",), _astro)]),
)


def _applications(graph: Graph, tool: _Tool) -> list[str]:
    """Their folders. In a monorepo, one may have a configuration and no manifest of its own."""
    names = [tool.config + ending for ending in (".js", ".mjs", ".cjs", ".ts", ".mts") if tool.config]
    found = {posixpath.dirname(path) for name in names for path in graph.manifests(name)}
    for home in map(posixpath.dirname, graph.manifests(manifests.PACKAGE)):
        if tool.package in graph.remember(manifests.package_at, home).get("dependencies", ()):
            found.add(home)
    return sorted(found)


def _routes(graph: Graph) -> Iterator[FileRoute]:
    for tool in _TOOLS:
        for home in _applications(graph, tool):
            base, root = _base_of(graph, home), posixpath.join(home, manifests.PACKAGE)
            handlers: dict[tuple[str, tuple[str, ...], bool], list[Symbol]] = {}
            for file, one in _served(graph, tool, home):
                handlers.setdefault((one.path, one.verbs, one.is_a_page), []).extend(_exported(graph, file, one))
            for (path, verbs, is_a_page), found in handlers.items():
                style, url = _PAGE if is_a_page else _API, f"{base}/{path}".rstrip("/")
                if found:
                    yield FileRoute(list(dict.fromkeys(found)), url, style.name, verbs, root)


def _served(graph: Graph, tool: _Tool, home: str) -> Iterator[tuple[SourceFile, _Served]]:
    for names, served in tool.folders:
        folder = next(filter(graph.is_directory, (posixpath.join(home, name) for name in names)), None)
        for path in graph.paths_below(folder) if folder else ():
            graph.checkpoint()
            found = served(path.removeprefix(f"{folder}/"))
            if found and (file := graph.file(path)) and file.symbols and not file.is_resource:
                yield from ((file, one) for one in found)


def _exported(graph: Graph, file: SourceFile, served: _Served) -> list[Symbol]:
    """The file stands for what it only hands on, since no path would tell that other file's symbol for a handler."""
    found: list[Symbol] = []
    whole = file.symbols[FILE]
    for name in (*served.exports, WHOLE) if "default" in served.exports else served.exports:
        if name and any(not symbol.flags & LOCAL for symbol in whole.members.get(name, ())):
            symbols = symbols_at(graph, file, Member(MembersOf(FILE), name))
            found += [symbol for symbol in symbols if symbol.file is file] or [whole]
    return [whole] if not found and file.path.endswith((".vue", ".svelte", ".astro")) else found


def _base_of(graph: Graph, home: str) -> str:
    for file, _, setting in settings(graph):
        if setting.name == _BASE and posixpath.dirname(file.path) == home and ".config." in file.path:
            return "".join(known_strings(graph, file, setting.value)[:1]).rstrip("/")
    return ""


def _bases(reading: "Reading") -> None:
    """Next.js has `basePath`, Nuxt `app.baseURL`, SvelteKit `paths.base` and Astro `base`."""
    for name, value in reading.bindings("basePath", "baseURL", "base"):
        keys = [one.code.partition(":")[0] for one in name.ancestors() if one.node.type == "pair"]
        is_astros = keys == ["base"] and b"astro/config" in reading.source
        if is_astros or keys in (["basePath"], ["baseURL", "app"], ["base", "paths", "kit"]):
            texts = reading.texts(value)
            reading.add(value, Setting(_BASE, () if () in texts else texts[-1]))


FILE_ROUTES: Final = Framework(
    name="Next.js, Nuxt, SvelteKit and Astro",
    styles=(_API, _PAGE),
    file_routes=(FileRoutes(_HOMES, _routes),),
    recognisers=(
        Recogniser(
            family=FAMILY,
            signs=(b"base",),
            pattern=rb"""base(?:Path:|(?:URL)?: *['"]/|: *(?:process|dev|import)\b)""",
            kinds=(ROUTE,),
            read=_bases,
        ),
    ),
)
