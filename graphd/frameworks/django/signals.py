"""From the code that sends a signal, or saves or deletes a model, to the receivers. Blinker's signals read alike."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final
from zlib import crc32

from graphd.facts.expressions import Call, Defined, Expr, Member, TupleOf
from graphd.facts.keys import USES
from graphd.facts.wires import Ask, Offer, Wire
from graphd.frameworks.keys import Keys, offers_of
from graphd.frameworks.routing.handlers import lineage_names
from graphd.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import ClassObject, Foreign, Instance
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import definitions_at, symbols_at
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_SIGNAL: Final = "signal"
_MODEL_SIGNAL: Final = "model_signal"
_SENDING: Final = ("send", "send_robust", "asend", "asend_robust")
_EVENTS: Final = {"pre_save": "save", "post_save": "save", "pre_delete": "delete", "post_delete": "delete"}
_METHODS: Final = {
    **dict.fromkeys(("save", "create", "get_or_create", "update_or_create"), "save"),
    **dict.fromkeys(("asave", "acreate", "aget_or_create", "aupdate_or_create"), "save"),
    **dict.fromkeys(("create_user", "create_superuser"), "save"),
    **dict.fromkeys(("delete", "adelete"), "delete"),
}
"""With the event that each brings about."""
_QUERYING: Final = ("all", "filter", "exclude", "get", "first", "last", "using", "create")
_ANYONE: Final = "*"
_MAX_CHAIN: Final = 12


@dataclass(eq=False, kw_only=True)
class _Signals(Keys):
    """A wire is about a signal and its sender. A key has the sender's class, `_ANYONE`, or None to find every offer."""

    def offered_keys(self, graph: Graph, file: SourceFile, offer: Offer) -> Iterable[tuple[Hashable, str]]:
        signals, senders = _signals_and_senders(graph, file, offer.about)
        wanted = (None, *senders) if senders else (None, _ANYONE)
        return [((one, sender), one.name) for one in signals for sender in wanted]

    def asked_keys(self, graph: Graph, file: SourceFile, ask: Ask) -> Iterable[Hashable]:
        signals, senders = _signals_and_senders(graph, file, ask.about)
        return [(one, sender) for one in signals for sender in ([*senders, _ANYONE] if senders else [None])]


def _signals_and_senders(graph: Graph, file: SourceFile, about: Expr) -> tuple[list[Symbol], list[Symbol]]:
    assert isinstance(about, TupleOf)
    signal, sender = about.items
    return definitions_at(graph, file, signal), [one for one in symbols_at(graph, file, sender) if one.is_class]


@dataclass(eq=False, kw_only=True)
class _ModelSignals(Keys):
    """Its wires are made from the uses of `_METHODS`, as a file that saves a model need not name Django."""

    def offered_keys(self, graph: Graph, file: SourceFile, offer: Offer) -> Iterable[tuple[Hashable, str]]:
        event, *label = map(str, offer.name)
        if label:  # as in "shop.Order"
            return [((event, label[0].rpartition(".")[2]), event)]
        return [((event, model), event) for model in (_models(graph, file, offer.about) if offer.about else [_ANYONE])]

    def asked_keys(self, graph: Graph, file: SourceFile, ask: Ask) -> Iterable[Hashable]:
        models = _models(graph, file, ask.about)
        own = [model for model in models if isinstance(model, Symbol)]
        others = [*(model.name for model in own), *([_ANYONE] if any(_is_a_model(graph, one) for one in own) else [])]
        return [(ask.name[0], model) for model in (*models, *others)]

    def askers(self, graph: Graph) -> Iterable[SourceFile]:
        paths = (
            {path for name in _METHODS for path in graph.holding(USES, name, "python")}
            if offers_of(graph, self)
            else ()
        )
        return filter(None, map(graph.body, sorted(paths)))

    def wires(self, graph: Graph, file: SourceFile) -> Sequence[Wire]:
        return _writes_in(graph, file) if file.language.family == "python" and offers_of(graph, self) else ()


@memoised
def _writes_in(graph: Graph, file: SourceFile) -> list[Wire]:
    found = []
    for name in sorted(_METHODS.keys() & graph.used_names(file)):
        for use in graph.uses(file, name):
            target = use.target.callee if isinstance(use.target, Call) else use.target
            for site in use.sites.unpack() if isinstance(target, Member) and use.edge == "calls" else ():
                assert isinstance(target, Member)
                ask = Ask(_MODEL_SIGNAL, (_METHODS[name],), target.base, is_optional=True)
                line = graph.line(file.symbols[site.holder].owner, site.offset)
                found.append(Wire(ask, site.holder, line, site.column, crc32(name.encode())))
    return sorted(found, key=lambda wire: (wire.line, wire.column))


def _models(graph: Graph, file: SourceFile, expression: Expr) -> list[Symbol | str]:
    """Those behind a class, an instance, a manager or a query. One of a library's is known by its name."""
    found: list[Symbol | str] = []
    for value in evaluate(graph, file, expression):
        held = [one for argument in value.arguments[:1] for one in argument] if isinstance(value, Instance) else []
        for one in held or [value]:
            classes = classes_behind(graph, one.instance if isinstance(one, ClassObject) else one)
            models = (owner for owner in classes if not _is_a_manager(graph, owner))
            found += [owner.name if owner.file.is_library else owner.owner for owner in models]
    return found or list(_ahead_of_a_manager(graph, file, expression))


def _ahead_of_a_manager(graph: Graph, file: SourceFile, expression: Expr) -> Iterator[Symbol | str]:
    for _ in range(_MAX_CHAIN):
        if isinstance(expression, Member) and expression.name == "objects":
            yield from _models(graph, file, expression.base)
            return
        if isinstance(expression, Member) and expression.name not in _QUERYING:
            break
        if isinstance(expression, Call | Member):
            expression = expression.callee if isinstance(expression, Call) else expression.base
    values = evaluate(graph, file, expression)
    yield from (value.name for value in values if isinstance(value, Foreign) and value.name[:1].isupper())


def _is_a_model(graph: Graph, owner: Symbol) -> bool:
    return any(name.endswith(("Model", "User")) for name in lineage_names(graph, owner))


def _is_a_manager(graph: Graph, owner: Symbol) -> bool:
    return not {"Manager", "QuerySet", "BaseUserManager", "UserManager"}.isdisjoint(lineage_names(graph, owner))


def _receivers(reading: "Reading") -> None:
    markers = reading.markers("receiver", "connect", "connect_via")
    for marker, index in markers:
        signals = marker.argument(0, "signal") if marker.name == "receiver" else marker.receiver
        sender = marker.argument(0 if marker.name == "connect_via" else None, "sender")
        for signal in signals.items() if signals else ():
            _offer(reading, marker, signal, sender, Defined(index))
    for call in reading.calls("connect"):
        function = call.argument(0, "receiver")
        if call.receiver and function and function.name and not function.is_call:
            _offer(reading, call, call.receiver, call.argument(1, "sender"), function.subject)


def _offer(reading: "Reading", at: "Term", signal: "Term", sender: "Term | None", function: Expr) -> None:
    model = None if sender is None or sender.is_call else sender.value.target
    if not (signal.origin.startswith("django.") and signal.name in _EVENTS):
        if signal.target is not None:
            reading.add(at, Offer(_SIGNAL, function, about=TupleOf((signal.target, model))))
    elif sender and sender.literal:
        reading.add(at, Offer(_MODEL_SIGNAL, function, (_EVENTS[signal.name], sender.literal)))
    elif model or not sender:
        reading.add(at, Offer(_MODEL_SIGNAL, function, (_EVENTS[signal.name],), model))


def _senders(reading: "Reading") -> None:
    for call in reading.calls(*_SENDING):
        if call.receiver and call.receiver.target and not call.receiver.is_call:
            sender = call.argument(0, "sender")
            model = None if sender is None or sender.is_call else sender.target
            reading.add(call, Ask(_SIGNAL, about=TupleOf((call.receiver.target, model)), is_optional=True))


CONVENTIONS: Final = (
    _Signals(kind=_SIGNAL, noun="receiver", edge="calls", finds_all=True),
    _ModelSignals(kind=_MODEL_SIGNAL, noun="receiver", edge="calls", finds_all=True),
)
RECOGNISERS: Final = (
    Recogniser(
        family="python",
        signs=(b"django.dispatch", b"signals", b"blinker"),
        pattern=rb"receiver\(|\.connect(?:_via)?\b",
        kinds=(_SIGNAL, _MODEL_SIGNAL),
        read=_receivers,
    ),
    Recogniser(
        family="python",
        signs=(b"sender=", b"signals", b"blinker", b"django.dispatch"),
        pattern=rb"\.a?send(?:_robust)?\(",
        kinds=(_SIGNAL,),
        read=_senders,
    ),
)
