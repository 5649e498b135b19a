"""What every extractor is built from.

An extractor is a `Table` from the kinds of a grammar's nodes to plain functions. Each takes the file's `Context`, a
node and the `Scope` at that node. It records what the node defines and uses, and returns what the node evaluates to.
"""

from graphd.languages.kit.bounds import bounded
from graphd.languages.kit.context import Context
from graphd.languages.kit.discovery import Roles
from graphd.languages.kit.nodes import child, field_parts, first_part, has_token, named_in, parts
from graphd.languages.kit.scope import Body, Scope
from graphd.languages.kit.table import Table
from graphd.languages.kit.uses import (
    IMPORT,
    INHERIT,
    MATCH,
    READ,
    WRITE,
    Usage,
    calling,
    constructing,
    covering,
    filling,
)

__all__ = [
    "IMPORT",
    "INHERIT",
    "MATCH",
    "READ",
    "WRITE",
    "Body",
    "Context",
    "Roles",
    "Scope",
    "Table",
    "Usage",
    "bounded",
    "calling",
    "child",
    "constructing",
    "covering",
    "field_parts",
    "filling",
    "first_part",
    "has_token",
    "named_in",
    "parts",
]
