"""Which directory of the repository a package's name stands for."""

import re
from typing import Final

from graphd.facts.language import Files
from graphd.languages.paths import in_another_repository, joined
from graphd.languages.typescript import globs, manifests, suite

_BY_PATH: Final = re.compile(r"(?:file|link|portal):(.*)|(?:workspace:)?(\.\.?(?:/.*)?)|workspace:([^@]+/[^@]+)")
_BY_NAME: Final = re.compile(r"workspace:((?:@[^/@]+/)?[^/@]+)@.*")


def homes_of(files: Files, directory: str, name: str) -> list[str] | None:
    """Where in the repository the package `name` is: nowhere certain if empty, and None if it comes from outside."""
    wanted = ""
    for home, package in manifests.packages_above(files, directory):
        wanted = package["dependencies"].get(name, "")
        if (path := _linked_path(wanted)) is not None:
            return None if path.endswith((".tgz", ".tar.gz")) else [joined(home, path)]
        if wanted:
            break
        if package["name"] == name:
            return [home]
    renamed = _BY_NAME.fullmatch(wanted)
    homes = files.remember(manifests.packages_by_name).get(renamed[1] if renamed else name, [])
    # `npm:` asks for the registry's copy, even of a package that the workspace has.
    if not homes or wanted.startswith("npm:"):
        return None
    own = [home for home in homes if in_another_repository(files, directory, [home]) is None]
    if not own and (home := in_another_repository(files, directory, homes) or ""):
        return [home]
    if patterns := files.remember(manifests.workspace_globs, directory):
        members = [home for home in homes if _is_member(home, patterns)]
        return members or (homes if wanted.startswith("workspace:") else None)
    # With a version and no workspace, only a tool such as Lerna could link it.
    if wanted.startswith(("workspace:", "*")):
        return homes
    return [] if wanted else [home for home in homes if not suite.is_test_code(f"{home}/")] or None


def _linked_path(wanted: str) -> str | None:
    link = _BY_PATH.fullmatch(wanted)
    return link and (link[1] or link[2] or link[3] or ".")


def _is_member(home: str, patterns: list[tuple[str, bool]]) -> bool:
    verdicts = {takes for glob, takes in patterns if glob == home or globs.matches(f"{home}/", glob)}
    return verdicts == {True}


def other_names(files: Files) -> dict[str, list[str]]:
    """The names, besides its own, under which packages depend on a directory."""
    names: dict[str, list[str]] = {}
    for home in (folder for homes in files.remember(manifests.packages_by_name).values() for folder in homes):
        for name, wanted in files.remember(manifests.package_at, home)["dependencies"].items():
            if _BY_PATH.fullmatch(wanted) or _BY_NAME.fullmatch(wanted):
                for linked in homes_of(files, home, name) or ():
                    names.setdefault(linked, []).append(name)
    return names
