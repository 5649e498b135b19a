"""What code outside the repository, or a tool, may use."""

import re

from graphd.facts.definitions import PRIVATE
from graphd.facts.language import Declared, Files
from graphd.languages.python import layout, manifests, suite

_READ_BY_TOOLS = re.compile(
    r"""(?x)
    (^|/) (\w*settings\w*(/\w+)? | [\w.]*conf | config | conftest | setup | noxfile | fabfile | [wa]sgi) \.py::\w+$
    | \.pyi::
    | (^|/) urls\.py::app_name$
    | (^|/) (alembic|migrations?)/.*::((up|down)grade\w* | (down_)?revision | branch_labels | depends_on)$
    | ::(pytest_\w+ | pytestmark | load_tests | main | app | application | urlpatterns | (lambda_)?handler\d*)$
    """
)
"""Names that a test runner, a server or another tool looks for by convention."""


def is_published(files: Files, symbol: Declared) -> bool:
    if symbol.name in files.remember(manifests.entry_points) or symbol.name == "__unittest":
        return True
    if suite.is_test_code(symbol.path) and suite.may_be_a_prop(symbol):
        return True
    if symbol.flags & PRIVATE or (symbol.parent is not None and symbol.parent.kind in ("function", "method")):
        return False
    if _READ_BY_TOOLS.search(f"{symbol.path}::{symbol.dotted_name}"):
        return True
    # A class from a private module is often handed out, so its methods count wherever it stands.
    return layout.is_in_a_library(files, symbol.path, symbol.kind == "method")
