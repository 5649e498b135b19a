"""Whether a string is among those that a union of literals allows."""

from graphd.facts.expressions import Expr, Lookup, Member, TupleOf
from graphd.graph.graph import Graph
from graphd.graph.resolve import members
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.values import Instance
from graphd.languages.typescript.conventions import GIVEN, KEY
from graphd.languages.typescript.outlines import is_mark
from graphd.languages.typescript.rules.expectations import Strictness, strictness
from graphd.languages.typescript.rules.narrowing import types_before_tests
from graphd.languages.typescript.rules.switches import choices_of
from graphd.strategies.rules.wording import named


class TextAllowed(UseRule):
    roles = frozenset({"convert"})
    tells_halfway = False

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        site = use.expression
        if use.shape is None or not isinstance(site, Lookup):
            return None
        [text], is_a_key = use.shape.keywords, site.way == KEY
        subject = site.base.items[0] if isinstance(site.base, TupleOf) and not is_a_key else site
        choices = choices_of(evaluate(graph, use.file, subject))
        # A member of an enum may have any text for its value.
        if not choices or f"'{text}" in choices or not all(tag.startswith("'") for tag in choices):
            return None
        if isinstance(subject, Member) and _was_allowed_before_tests(graph, use, subject, text):
            return None
        if is_a_key and not _has_only_our_types(graph, use, site.base):
            return None
        how = strictness(graph, use.file, site.base if is_a_key else subject)
        if how < (Strictness.EXACT if is_a_key or site.name == GIVEN else Strictness.GUESSED):
            return None
        home = next(iter(choices.values()))
        return Fault("deleted", home, f"{named(home)} does not allow `{text}`.")


def _was_allowed_before_tests(graph: Graph, use: Occurrence, subject: Member, text: str) -> bool:
    """A type guard may seem to rule out more of a union than it does."""
    receivers = (value for type_ in types_before_tests(graph, use.file, subject.base) for value in type_)
    held = (members.read_member(graph, receiver, subject.name) for receiver in receivers)
    return any(f"'{text}" in choices_of(type_) for type_ in held)


def _has_only_our_types(graph: Graph, use: Occurrence, expected: Expr) -> bool:
    """Any other member of a union may take the literal, whatever its keys hold."""
    options = (value for value in evaluate(graph, use.file, expected) if not is_mark(value))
    return all(isinstance(value, Instance) and not value.symbol.file.is_library for value in options)
