"""Records the fields that calls name, in keywords such as `author__name__icontains` and in strings."""

import re
import sys
from collections.abc import Iterable
from typing import Final, NamedTuple

from tree_sitter import Node

from graphd.facts.expressions import (
    Call,
    Either,
    Expr,
    First,
    Import,
    InstanceOf,
    Lookup,
    Member,
    Name,
    builtin,
    either,
    options_of,
)
from graphd.facts.names import words
from graphd.frameworks.django.models.vocabulary import ANNOTATION, ATTRIBUTE, FIELD, OTHER_ROWS, QUERIED, ROW, SAME_ROWS
from graphd.languages.kit import READ, WRITE, Usage, child
from graphd.languages.python.arguments import by_keyword, by_position, keyword_names, strings_in
from graphd.languages.python.names import origin_of
from graphd.languages.python.plugins import CallReader, CallSite
from graphd.languages.python.state import Context, Scope, Unfinished
from graphd.languages.python.values import typing_class

_PATH: Final = re.compile(r"([-^=@$]?)([A-Za-z_][\w.]*)", re.ASCII)
"""The sign is an order's direction, or a kind of search."""
_STEP: Final = re.compile(r"(?:^|__|\.)((?:(?!__)\w)+)")
_COMPARISONS: Final = words(
    b"in isnull gt gte lt lte range exact iexact contains icontains startswith istartswith endswith"
    b" iendswith regex iregex"
)
_KEEPING_THE_MODEL: Final = SAME_ROWS | OTHER_ROWS
_ANNOTATING: Final = frozenset({"annotate", "alias", "values"})
_COMMON_METHODS: Final = frozenset({"get", "create", "update", "values", "only", "save", "alias", "defer"})
"""Much else has these, so a receiver of unknown type is not taken for a query."""
_OF_ROWS: Final = ("save", "refresh_from_db", "get_field")
_LOOKS_LIKE_A_QUERY: Final = re.compile(rb"\.objects\b|_set\.|\.filter\(")
_NOT_FIELDS: Final = frozenset({"through_defaults", "_connector", "_negated", "then"})
_MAX_WRAPPING: Final = 8
_MAX_STEPS: Final = 12
"""Of one path. The expression for each holds all before it."""
_MAX_RECEIVER_BYTES: Final = 200


class _Named(NamedTuple):
    """Paths in a `Q`, an `F` or their like, whose model is that of the query around it."""

    call: Node
    paths: list[Node]
    scope: Scope


class Expressions(Unfinished):
    """Arguments are read before their call, so each expression waits here until a query claims it."""

    def __init__(self) -> None:
        self.waiting: list[_Named] = []
        self.in_locals: dict[tuple[int, str], list[_Named]] = {}
        """By the function and the local that they are assigned to."""
        self.is_a_migration: bool | None = None

    def claim(self, context: Context, around: Node, model: Expr, skipped: Iterable[str] = ()) -> None:
        """Record those that were read last, and stand in a node."""
        while self.waiting and around.start_byte <= self.waiting[-1].call.start_byte < around.end_byte:
            named = self.waiting.pop()
            use_paths(context, named.paths, model, named.scope, skipped=skipped)

    def claim_for(self, context: Context, site: CallSite, model: Expr, skipped: Iterable[str]) -> None:
        receivers: list[_Named] = []  # the receiver is read after the arguments
        while self.waiting and site.node.start_byte <= self.waiting[-1].call.start_byte < site.function.end_byte:
            receivers.append(self.waiting.pop())
        self.claim(context, site.node, model, skipped)
        self.waiting += reversed(receivers)
        for argument in site.arguments if self.in_locals else ():
            for named in self.in_locals.pop((site.scope.holder, context.text(argument).lstrip("*~")), ()):
                use_paths(context, named.paths, model, named.scope, skipped=skipped)

    def finish(self, context: Context) -> None:
        for unclaimed in (self.waiting, *self.in_locals.values()):
            for named in unclaimed:
                use_paths(context, named.paths, None, named.scope)


def is_a_migration(context: Context) -> bool:
    """Its names are those of the models as they once were."""
    gathered = Expressions.of(context)
    if gathered.is_a_migration is None:
        gathered.is_a_migration = b"\nclass Migration(" in context.source
    return gathered.is_a_migration


def use_paths(
    context: Context,
    nodes: Iterable[Node],
    model: Expr,
    scope: Scope,
    usage: Usage = READ,
    way: str = FIELD,
    skipped: Iterable[str] = (),
) -> None:
    """Each node is a keyword or a string's content. `way` finds its first name, unless that is among `skipped`."""
    for node in nodes:
        if (path := _PATH.fullmatch(context.text(node))) is None:
            continue
        steps = list(_STEP.finditer(path[2]))
        if not steps or steps[0][1] in skipped:
            continue
        if len(steps) > 1 and steps[-1][1] in _COMPARISONS:
            steps.pop()
        base = model
        for step in steps[:_MAX_STEPS]:
            base = Lookup(way if base is model or way == ATTRIBUTE else FIELD, base, step[1])
            context.facts.uses.add_within(step[1], base, scope, node, len(path[1]) + step.start(1), usage)


def _source_of(query: Expr, annotations: set[str], passed_over: frozenset[str] = _KEEPING_THE_MODEL) -> Expr:
    """A query without the calls that keep its model. The names that those make up are added to `annotations`."""
    while isinstance(query, Call) and isinstance(query.callee, Member):
        if query.callee.name not in passed_over:
            break
        annotations.update(query.keywords if query.callee.name in _ANNOTATING else ())
        query = query.callee.base
    if isinstance(query, Either):
        return either(*[_source_of(option, annotations, passed_over) for option in query.options])
    return query


def _query(context: Context, site: CallSite) -> Expr:
    _use_fields(context, site)
    is_merged = site.name in SAME_ROWS and isinstance(site.callee, Member) and isinstance(site.callee.base, Either)
    return _shortened(context, site) if is_merged else None


def _shortened(context: Context, site: CallSite) -> Expr:
    """A query that is narrowed under one condition after another would double with each, until it was unknown."""
    annotations = set(site.shape.keywords if site.shape and site.name in _ANNOTATING else ())
    source = _source_of(Call(site.callee), annotations, SAME_ROWS)
    is_managed = any(isinstance(option, Member) and option.name == "objects" for option in options_of(source))
    if not (is_managed or any(origin.startswith("django.db") for origin in context.state.origins.values())):
        return None
    keywords = tuple(sorted(annotations))
    return Call(Member(source, "annotate" if keywords else site.name), (None,) * len(keywords), keywords)


def _use_fields(context: Context, site: CallSite) -> None:
    if not site.arguments or site.function.type != "attribute":
        return
    name = site.name if site.name in _METHODS else site.name[1:]  # or else it is the asynchronous twin
    is_plain = not (site.shape and site.shape.keywords) and Expressions not in context.state.unfinished
    if is_plain and not _METHODS[name].positions.stop:  # as most calls of `get` and `update` are
        return
    annotations: set[str] = set()
    model = _source_of(site.callee.base, annotations) if isinstance(site.callee, Member) else None
    if name == "get_field":
        model = model.base if isinstance(model, Member) and model.name == "_meta" else None
    is_todays_model = isinstance(model, Member) and isinstance(model.base, Name)  # a migration may import one
    if _is_no_query(model) or (not is_todays_model and is_a_migration(context)):
        return
    if model is not None and name not in _OF_ROWS:
        model = Lookup(QUERIED, model, " ".join((site.name, *(site.shape.keywords if site.shape else ()))))
    if name in _COMMON_METHODS and not _looks_like_a_query(context, site.function):
        if model is None:
            return
        model = Lookup(ROW, model, "")
    if name in _ANNOTATING:
        for node in keyword_names(site.arguments):
            annotations.add(made_up := context.text(node))
            context.use(made_up, Lookup(ANNOTATION, model, made_up), site.scope, node)
    _use_arguments(context, site, _METHODS[name], model, annotations)


def _looks_like_a_query(context: Context, function: Node) -> bool:
    start = max(function.start_byte, function.end_byte - _MAX_RECEIVER_BYTES)
    return _LOOKS_LIKE_A_QUERY.search(context.source, start, function.end_byte) is not None


def _is_no_query(receiver: Expr) -> bool:
    is_built_in = isinstance(receiver, InstanceOf) and receiver.type in (builtin("dict").type, builtin("str").type)
    return is_built_in or isinstance(receiver, Import)


class _Takes(NamedTuple):
    """Where a method's arguments name fields."""

    keywords: Usage | None = None
    positions: slice = slice(0)
    options: tuple[str, ...] = ()
    """The keywords whose values list fields."""
    way: str = FIELD


def _use_arguments(context: Context, site: CallSite, takes: _Takes, model: Expr, annotations: set[str]) -> None:
    if takes.keywords is not None:
        others = _NOT_FIELDS.union(takes.options)
        names = [node for node in keyword_names(site.arguments) if context.text(node) not in others]
        use_paths(context, names, model, site.scope, takes.keywords, takes.way, annotations)
    options = by_keyword(context, site.arguments) if takes.options else {}
    for listed in (*by_position(site.arguments)[takes.positions], *map(options.get, takes.options)):
        way = ATTRIBUTE if listed is not None and listed.type == "dictionary" else takes.way
        use_paths(context, strings_in(listed), model, site.scope, READ, way, annotations)
    Expressions.of(context).claim_for(context, site, model, annotations)


def _shortcut(context: Context, site: CallSite) -> Expr:
    """`get_object_or_404` and its like."""
    annotations: set[str] = set()
    model = _source_of(site.values[0], annotations) if site.values and by_position(site.arguments) else None
    _use_arguments(context, site, _METHODS["filter"], model, annotations)
    if model is None or not origin_of(context, site.function).startswith("django"):
        return None
    row = First((Lookup(ROW, model, ""), None))
    result = builtin("list", row) if "list" in site.name else row
    return typing_class("Awaitable", result) if site.name.startswith("a") else result


def _expression(context: Context, site: CallSite) -> None:
    if not origin_of(context, site.function).startswith("django") or is_a_migration(context):
        return
    if site.name in ("Q", "When"):
        paths = [node for node in keyword_names(site.arguments) if context.text(node) not in _NOT_FIELDS]
    else:
        listed = by_position(site.arguments)[: None if site.name in _OF_SEVERAL else 1]
        if site.name in _OF_META:
            listed += filter(None, map(by_keyword(context, site.arguments).get, ("fields", "include")))
        paths = [content for argument in listed for content in strings_in(argument)]
    gathered, named = Expressions.of(context), _Named(site.node, paths, site.scope)
    if site.name in ("OuterRef", "Prefetch"):
        _use_elsewhere(context, site, paths)
    elif local := _local_given(context, site):
        gathered.in_locals.setdefault((site.scope.holder, local), []).append(named)
    else:
        gathered.waiting.append(named)


def _use_elsewhere(context: Context, site: CallSite, paths: list[Node]) -> None:
    """The query around an `OuterRef` is not the one that it speaks of, and a `Prefetch` names attributes."""
    use_paths(context, paths, None, site.scope, way=FIELD if site.name == "OuterRef" else ATTRIBUTE)


def _local_given(context: Context, site: CallSite) -> str:
    """The local that an expression is assigned to, alone or joined with others."""
    node = site.node.parent
    for _ in range(_MAX_WRAPPING):
        if node is None or node.type not in ("binary_operator", "unary_operator", "parenthesized_expression", "list"):
            break
        node = node.parent
    is_assigned = node is not None and node.type in ("assignment", "augmented_assignment")
    return context.text(child(node, "left")) if node and is_assigned and site.scope.frame.kind == "function" else ""


_ALL: Final = slice(sys.maxsize)
_METHODS: Final = {
    **dict.fromkeys(("filter", "exclude", "get"), _Takes(READ)),
    **dict.fromkeys(("get_or_create", "update_or_create"), _Takes(READ, options=("defaults", "create_defaults"))),
    "create": _Takes(WRITE, way=ATTRIBUTE),
    "update": _Takes(WRITE),
    **dict.fromkeys(("annotate", "alias", "aggregate"), _Takes()),
    **dict.fromkeys(
        ("values", "values_list", "order_by", "only", "defer", "select_related", "distinct", "earliest", "latest"),
        _Takes(positions=_ALL),
    ),
    "prefetch_related": _Takes(positions=_ALL, way=ATTRIBUTE),
    **dict.fromkeys(("dates", "datetimes", "get_field"), _Takes(positions=slice(1))),
    "in_bulk": _Takes(options=("field_name",)),
    "bulk_update": _Takes(positions=slice(1, 2), options=("fields",)),
    "bulk_create": _Takes(options=("update_fields", "unique_fields")),
    "save": _Takes(options=("update_fields",)),
    "refresh_from_db": _Takes(options=("fields",)),
}
_ASYNCHRONOUS: Final = words(
    b"aget aget_or_create aupdate_or_create acreate aupdate aaggregate aearliest alatest ain_bulk"
    b" abulk_update abulk_create asave arefresh_from_db"
)
_OF_META: Final = ("Index", "UniqueConstraint", "GinIndex", "GistIndex", "BrinIndex", "HashIndex", "BTreeIndex")
_OF_SEVERAL: Final = ("Coalesce", "Concat", "Greatest", "Least", "SearchVector", *_OF_META)
_EXPRESSIONS: Final = words(
    b"Q When F OuterRef Prefetch Count Sum Avg Min Max StdDev Variance ArrayAgg StringAgg"
    b" FilteredRelation Cast Lower Upper Length Trim Substr Abs Round Collate Extract ExtractYear"
    b" ExtractMonth ExtractDay ExtractHour Trunc TruncYear TruncMonth TruncWeek TruncDay TruncDate"
    b" TruncHour"
)

CALLS: Final[dict[str, CallReader]] = {
    **dict.fromkeys((*_METHODS, *_ASYNCHRONOUS), _query),
    **dict.fromkeys((*_EXPRESSIONS, *_OF_SEVERAL), _expression),
    **dict.fromkeys(("get_object_or_404", "get_list_or_404", "aget_object_or_404", "aget_list_or_404"), _shortcut),
}
