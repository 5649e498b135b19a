"""What code outside the repository, or a tool, may use."""

import posixpath
import re
from typing import Final

from graphd.facts.definitions import ENTRY
from graphd.facts.keys import RE_EXPORTS
from graphd.facts.language import Audience, Declared, Files, Publishing
from graphd.languages.rust import layout, packages, tree


def _audience(files: Files, path: str) -> Audience:
    root = tree.crate_root(files, path)
    # A library beside a `main.rs` is how an application is laid out so that it can be tested.
    is_an_application = files.exists(posixpath.join(posixpath.dirname(root), "main.rs"))
    if is_an_application or packages.target_at(files, root) != packages.Target("lib"):
        return Audience.REPOSITORY
    steps = (step for top in files.definitions(path)[:1] for step in tree.steps_to_root(files, top))
    return Audience.EVERYONE if all(step.is_public for step in steps) else Audience.PACKAGE


def _entry_point(files: Files, symbol: Declared) -> str:
    return "a program's main function" if symbol.name == "main" and symbol.flags & ENTRY else ""


PUBLISHING: Final = Publishing(
    layout.is_published,
    audience=_audience,
    entry_point=_entry_point,
    re_exports=re.compile(""),
    re_exporters=RE_EXPORTS,
    marker=re.compile(r"#\[(?!inline|cfg|allow|doc|derive|must_use)[\w:]+"),
    reflection=("transmute",),
    enums_are_enumerable=False,
    inclusion=("include", "include_proto"),
)
