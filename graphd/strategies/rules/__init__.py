"""The shelf of rules that several languages share. `graphd.graph.resolve.rules` says what a rule is."""

from graphd.graph.resolve.rules import Rules
from graphd.strategies.rules.absence import UnlessSupplied
from graphd.strategies.rules.arguments import ArgumentsFit
from graphd.strategies.rules.inheritance import MembersImplemented, OverridesExist
from graphd.strategies.rules.literals import FieldsGiven, VariantsCovered
from graphd.strategies.rules.visibility import ClassAccess

__all__ = [
    "ArgumentsFit",
    "ClassAccess",
    "FieldsGiven",
    "MembersImplemented",
    "OverridesExist",
    "Rules",
    "UnlessSupplied",
    "VariantsCovered",
]
