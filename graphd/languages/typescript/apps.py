"""The folders and aliases that Nuxt, SvelteKit and Vue's tools give an application by convention."""

import posixpath
import re
from typing import Any, Final, NamedTuple

from graphd.facts.language import Files
from graphd.languages.paths import is_within, joined, nearest, relative, upwards
from graphd.languages.typescript import manifests
from graphd.languages.typescript.conventions import HERE, PACKAGE_ROOT

GENERATED: Final = re.compile(
    r"\$(?:app|env)/|\$service-worker$|#(?:app|build|components|head|imports|internal|vue-router)(?:/|$)"
)
"""Specifiers of modules that a framework makes up."""

_ENDINGS: Final = (".ts", ".js", ".mjs", ".mts")
_NUXT_PACKAGES: Final = ("nuxt", "nuxt3", "nuxt-nightly")
_SCANNING_PLUGINS: Final = ("unplugin-auto-import", "unplugin-vue-components")
_BUNDLERS: Final = ("vite", "webpack", "rspack", "rollup", "rolldown", "esbuild")
_ALIAS: Final = re.compile(r"(~~|@@|~|@|\$lib|#shared|#server)(?:/|$)")
_IN_ANY_APP_FOLDER: Final = ("router.options.", "spa-loading-template.")
"""Nuxt 3 has an `app` folder too, for these."""
_IN_NUXT_SOURCE: Final = re.compile(
    r"(?:layouts|middleware|plugins|store|components/(?:content|global|islands|OgImage))/"
    r"|(?:[aA]pp|error)\.vue$|(?:app/)?router\.options\.|components/.*\.(?:global|island|server)\.vue$"
)
_IN_NUXT_ROOT: Final = re.compile(r"server/(?:middleware|plugins|tasks)/|modules/[^/]+(?:/index\.\w+)?$|i18n/")
_LOADED_BY: Final = {
    "@sveltejs/kit": re.compile(r"src/(?:params/|hooks(?:\.server|\.client)?[./]|service-worker[./])"),
    "astro": re.compile(r"src/(?:(?:actions|middleware)/index|content/config)\.|src/layouts/"),
    "vite-plugin-vue-layouts": re.compile(r"src/layouts/"),
    "vite-plugin-vue-layouts-next": re.compile(r"src/layouts/"),
}
_MAY_BE_LOADED: Final = re.compile(
    r"(?:layouts|middleware|plugins|store|components|server|modules|i18n|params|actions|content)/"
    r"|hooks|service-worker|router\.options|\.vue$"
)
"""A quick test, which spares most files the reading of any manifest."""


class App(NamedTuple):
    """An application, or a layer of one."""

    root: str
    source: str
    """The folder that holds `pages`, `components` and the like."""
    is_nuxt: bool
    configs: tuple[str, ...]

    def settings(self, files: Files) -> dict[str, Any]:
        noted = ((files.notes(path) or {}).get("scans", {}) for path in self.configs)
        return {key: value for settings in noted for key, value in settings.items()}

    def path_of(self, written: str, start: str) -> str:
        """A path as its configuration writes it. A relative one is from `start`."""
        if alias := _ALIAS.match(written):
            return joined(self.source if len(alias[1]) == 1 else self.root, written[alias.end() :])
        if written.startswith((HERE, PACKAGE_ROOT)):
            return joined(self.root, "./" + written.removeprefix(HERE).removeprefix(PACKAGE_ROOT))
        return joined(start, written)


def around(files: Files, directory: str) -> App | None:
    """The nearest application that imports anything unasked."""
    return next(filter(None, (files.remember(_at, above) for above in upwards(directory))), None)


def _at(files: Files, root: str) -> App | None:
    dependencies = files.remember(manifests.package_at, root).get("dependencies", {})
    if (config := files.remember(_nuxt_configs).get(root, "")) or any(name in dependencies for name in _NUXT_PACKAGES):
        return _nuxt_app(files, root, config)
    if any(name in dependencies for name in _SCANNING_PLUGINS):
        return App(root, joined(root, "src"), False, _plugin_configs(files, root))
    return None


def _plugin_configs(files: Files, root: str) -> tuple[str, ...]:
    """The plugins may be set up in any file of the package. Each is imported as `unplugin-x/vite` or the like."""
    paths = sorted({path for bundler in _BUNDLERS for path in files.using(bundler) if is_within(path, root)})
    configs = [path for path in paths if "scans" in (files.notes(path) or {})]
    package = posixpath.join(root, manifests.PACKAGE)
    return tuple([path for path in configs if nearest(files, posixpath.dirname(path), manifests.PACKAGE) == package])


def _nuxt_configs(files: Files) -> dict[str, str]:
    """By directory."""
    return {posixpath.dirname(path): path for ending in _ENDINGS for path in files.manifests(f"nuxt.config{ending}")}


def _nuxt_app(files: Files, root: str, config: str) -> App:
    app, folder = App(root, root, True, (config,) if config else ()), joined(root, "app")
    if (written := app.settings(files).get("source")) is not None:
        return app._replace(source=app.path_of(written, root))
    below = files.paths_below(folder) if files.is_directory(folder) else ()
    is_the_source = any(not posixpath.basename(path).startswith(_IN_ANY_APP_FOLDER) for path in below)
    return app._replace(source=folder) if is_the_source else app


def layers(files: Files, app: App) -> list[App]:
    """The application and all that it extends, the one that prevails first. For a layer, its applications follow."""
    found = list(files.remember(_extended, app))
    for root in files.remember(_nuxt_configs) if app.is_nuxt else ():
        if (other := files.remember(_at, root)) and app in (its := files.remember(_extended, other)):
            found += [layer for layer in its if layer not in found]
    return found


def _extended(files: Files, app: App) -> list[App]:
    found, configs = [app], files.remember(_nuxt_configs)
    for layer in found if app.is_nuxt else ():
        roots = sorted(
            (root for root in configs if posixpath.dirname(root) == joined(layer.root, "layers")), reverse=True
        )
        for written in layer.settings(files).get("layers", ()):
            packages = files.remember(manifests.packages_by_name).get(written)
            roots += packages or [layer.path_of(written, layer.root)]
        found += [other for root in roots if (other := files.remember(_at, root)) and other not in found]
    return found


def loads(files: Files, path: str) -> bool:
    """Whether a framework loads the file for where it stands."""
    if not _MAY_BE_LOADED.search(path):
        return False
    directory = posixpath.dirname(path)
    if (app := files.remember(around, directory)) is not None and app.is_nuxt:
        places = ((app.source, _IN_NUXT_SOURCE), (app.root, _IN_NUXT_ROOT))
        return any(is_within(path, folder) and pattern.match(relative(path, folder)) for folder, pattern in places)
    packages = list(manifests.packages_above(files, directory))
    return any(
        pattern.match(relative(path, packages[0][0]))
        for tool, pattern in _LOADED_BY.items()
        if any(tool in package["dependencies"] for _, package in packages)
    )


def aliased(files: Files, directory: str, specifier: str) -> list[str]:
    """The paths that a specifier may stand for by a framework's own aliases, to be tried in order."""
    if (alias := _ALIAS.match(specifier)) is None:
        return []
    name, rest = alias[1], specifier[alias.end() :]
    if name != "$lib" and (app := files.remember(around, directory)) is not None and app.is_nuxt:
        if name.startswith("#"):
            return [joined(layer.root, name[1:], rest) for layer in layers(files, app)]
        return [layer.path_of(specifier, "") for layer in layers(files, app)]
    tool, folder = {"$lib": ("@sveltejs/kit", "src/lib"), "@": ("@vue/cli-service", "src")}.get(name, ("", ""))
    packages = list(manifests.packages_above(files, directory))
    is_used = any(tool in package["dependencies"] for _, package in packages)
    return [joined(packages[0][0], folder, rest)] if is_used else []
