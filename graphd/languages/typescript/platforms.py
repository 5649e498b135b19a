"""React Native's files for each platform: `./haptics` may be `haptics.ios.ts` or `haptics.android.ts`."""

import posixpath
from collections.abc import Iterator
from typing import Final

from graphd.facts.language import Files
from graphd.languages.typescript import manifests
from graphd.languages.typescript.conventions import without_extension

_PLATFORMS: Final = (".native", ".ios", ".android", ".web", ".windows", ".macos")
_EXTENSIONS: Final = (".ts", ".tsx", ".js", ".jsx")
_PACKAGES: Final = ("react-native", "react-native-web", "expo")


def shared_stem(path: str) -> str:
    """The path without its extension and its platform."""
    stem = without_extension(path)
    return posixpath.splitext(stem)[0] if stem.endswith(_PLATFORMS) else stem


def variants(files: Files, stem: str) -> Iterator[str]:
    """The platforms' files for a path that has no extension."""
    if not posixpath.isabs(stem) and files.remember(_is_bundled_by_platform, posixpath.dirname(stem)):
        paths = (stem + platform + extension for platform in _PLATFORMS for extension in _EXTENSIONS)
        yield from filter(files.exists, paths)


def alternatives(files: Files, specifier: str, path: str) -> Iterator[str]:
    """What else a specifier that finds `path` may load. One that names a platform or an extension means that file."""
    if without_extension(specifier) == specifier and not specifier.endswith(_PLATFORMS):
        yield from variants(files, shared_stem(path))


def _is_bundled_by_platform(files: Files, directory: str) -> bool:
    packages = manifests.packages_above(files, directory)
    return any(name in package["dependencies"] for _, package in packages for name in _PACKAGES)
