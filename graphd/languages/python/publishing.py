"""What code outside the repository, or a tool, may use."""

import re

from graphd.facts.definitions import PRIVATE
from graphd.facts.language import Audience, Declared, Files, Publishing
from graphd.languages.python import layout, manifests, suite

_READ_BY_TOOLS = re.compile(
    r"""(?x)
    (^|/) (\w*settings\w*(/\w+)? | [\w.]*conf | config | conftest | setup | noxfile | fabfile | [wa]sgi) \.py::\w+$
    | (^|/) urls\.py::app_name$
    | (^|/) (alembic|migrations?)/.*::((up|down)grade\w* | (down_)?revision | branch_labels | depends_on)$
    | ::(pytest_\w+ | pytestmark | load_tests | main | app | application | urlpatterns | (lambda_)?handler\d*)$
    """
)
"""Names that a test runner, a server or another tool looks for by convention."""
_SPECIAL = re.compile(r"_\w+_|__unittest")
"""Names that the interpreter or the standard library reads."""
_WAYS_IN = {
    "a program's main function": r"::main",
    "the application that a server runs": r"(?:^|/)(?:[wa]sgi|main|app|server)\.py::app(?:lication)?",
    "the routes that a framework serves": r"::urlpatterns|(?:^|/)urls\.py::(?:app_name|handler\d+)",
    "a serverless handler": r"::lambda_handler",
    "a management command": r"(?:^|/)management/commands/\w+\.py::Command(?:\.handle|\.add_arguments)?",
    "a migration": r"(?:^|/)(?:alembic|migrations?)/.*::(?:(?:up|down)grade|Migration)",
    "a setting that a framework may read": r"(?:^|/)settings(?:/\w+)?\.py::[A-Z][A-Z\d_]*",
}
_WAY_IN = re.compile("|".join(f"({pattern})\\Z" for pattern in _WAYS_IN.values()))
_LAST_NAME_OF_A_WAY_IN = re.compile(
    r"main|app\w*|urlpatterns|\w*handle\w*|Command|add_arguments|\w+grade|Migration|[A-Z\d_]+"
)
"""A quick test, which spares most symbols the slow one."""
_HOOKS = re.compile(
    r"process_(?:view|exception|request|\w*response|item|spider_\w+|start\w*)"
    r"|(?:open|close)_spider|from_(?:crawler|settings)|db_for_(?:read|write)|allow_(?:relation|migrate)"
    r"|a?authenticate\w*|a?get_(?:user|\w+_permissions)|a?has_\w*perm\w*|validate|get_help_text|filter|format"
)
"""Those of Django's middleware, routers, back ends and validators, of Scrapy's components, and of logging."""


def is_published(files: Files, symbol: Declared) -> bool:
    if symbol.dotted_name in files.remember(manifests.entry_points) or _is_special(symbol):
        return True
    if symbol.path.endswith((".pyi", ".ipynb")) or (suite.is_test_code(symbol.path) and suite.may_be_a_prop(symbol)):
        return True
    if symbol.flags & PRIVATE or (symbol.parent is not None and symbol.parent.kind in ("function", "method")):
        return False
    if _READ_BY_TOOLS.search(f"{symbol.path}::{symbol.dotted_name}"):
        return True
    # A class from a private module is often handed out, so its methods count wherever it stands.
    return layout.is_in_a_library(files, symbol.path, symbol.kind == "method")


def _is_special(symbol: Declared) -> bool:
    return symbol.kind in ("variable", "field") and _SPECIAL.fullmatch(symbol.name) is not None


def _entry_point(files: Files, symbol: Declared) -> str:
    dotted_name = symbol.dotted_name
    for module in files.remember(manifests.entry_points).get(dotted_name, ()):
        # The module may be a package that imports the name from one of its own.
        if f".{module}." in f".{'.'.join(layout.module_parts(symbol.path))}.":
            return "a console script or entry point"
    if not dotted_name:
        return "a program's main module" if symbol.path.endswith("__main__.py") else ""
    match = _LAST_NAME_OF_A_WAY_IN.fullmatch(symbol.name) and _WAY_IN.search(f"{symbol.path}::{dotted_name}")
    return list(_WAYS_IN)[match.lastindex - 1] if match and match.lastindex else ""


def _audience(files: Files, path: str) -> Audience:
    if layout.is_in_a_library(files, path, even_if_private=False):
        return Audience.EVERYONE
    return Audience.PACKAGE if layout.is_in_a_library(files, path, even_if_private=True) else Audience.REPOSITORY


PUBLISHING = Publishing(
    is_published,
    audience=_audience,
    entry_point=_entry_point,
    re_exports=re.compile(r"__init__\.pyi?\Z"),
    marker=re.compile(r"(?m)^\s*(@[\w.]+)"),
    hooks=_HOOKS,
    reflection=("asdict", "astuple", "fields", "vars", "dir", "__dict__", "getmembers", "__members__", "pickle"),
)
