"""Whether a name that has lost its definition is surely an error."""

import re
from typing import Final

from graphd.facts.expressions import Defined, Either, Expr, First, Lookup, Member, Narrow, Tagged
from graphd.facts.keys import DECLARES
from graphd.graph import hierarchy
from graphd.graph.graph import Graph
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.rules import Occurrence
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Absent, Function, ModuleValue, Record, Signature, Value
from graphd.graph.symbols import Symbol
from graphd.languages.typescript.conventions import JOINED
from graphd.languages.typescript.layout import may_augment
from graphd.languages.typescript.outlines import alternatives, has_mark, whole
from graphd.languages.typescript.rules.expectations import Strictness, strictness
from graphd.languages.typescript.rules.leniency import is_javascript
from graphd.strategies.rules import UnlessSupplied

_GLOBAL: Final = re.compile(
    r"(?:HTML|SVG|Canvas|CSS|DOM|RTC|IDB|WebGL|URL|Abort|Audio|Media|Performance|Readable|Writable|Text)\w*"
    r"|\w*(?:Event|EventListener|EventTarget|Observer|Storage|Worker|Init|Callback)"
    r"|Array|String|Number|Object|Function|Promise|Error|Date|Math|Map|Set|ImportMeta|ProcessEnv"
    r"|Animation|Attr|Blob|Body|Buffer|Cache|Clipboard|Comment|Credential|Crypto\w*|Disposable|Document|Element|File"
    r"|FormData|Headers|History|Image|ImageData|JSX|Location|Lock|Navigator|Node|Notification|Option|Permissions|Plugin"
    r"|Position|Range|Report|Request|Response|Screen|Selection|Touch|Transformer|WebSocket|Window"
    r"|alert|atob|blur|btoa|caches|close|confirm|crypto|escape|event|fetch|focus|history|length|location|name|navigator"
    r"|open|origin|parent|performance|print|prompt|screen|scroll\w*|status|stop|top|unescape|isNaN|isFinite"
    r"|(?:set|clear)(?:Interval|Immediate)|\w+AnimationFrame|(?:en|de)codeURI\w*|queueMicrotask|expect|jest|vi"
)
"""Names that a browser, Node or a test runner commonly has, so that a use may outlive the definition that hid one."""
_OF_EVERY_OBJECT: Final = frozenset({"toString", "valueOf", "toLocaleString", "hasOwnProperty", "constructor"})


class Undeclared(UnlessSupplied):
    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool:
        if _is_declared_again(graph, lost) or _may_be_in_a_dropped_part(graph, use):
            return False
        if not any(isinstance(place, Absent) for place in use.places) and _GLOBAL.fullmatch(use.name):
            return False
        if isinstance(use.expression, Lookup):
            return not is_javascript(use.file) and _is_excess(graph, use, use.expression)
        if is_javascript(use.file) and not _fails_when_run(graph, use, lost):
            return False
        return super().is_rejected(graph, use, lost)

    def may_have(self, graph: Graph, place: Absent, lost: Symbol) -> bool:
        if isinstance(place.receiver, Record | Function | Signature):  # It has more than it is known by.
            return True
        return super().may_have(graph, place, lost)

    def class_may_have(self, graph: Graph, owner: Symbol, lost: Symbol) -> bool:
        adds_to_a_global = _GLOBAL.fullmatch(owner.name) and may_augment(graph, lost)
        return bool(adds_to_a_global) or lost.name in _OF_EVERY_OBJECT or super().class_may_have(graph, owner, lost)


def _may_be_in_a_dropped_part(graph: Graph, use: Occurrence) -> bool:
    """A test of an intersection keeps only the parts that pass it, where the compiler keeps them all."""
    if not isinstance(use.expression, Member):
        return False
    waiting, is_narrowed = [use.expression.base], False
    for value in waiting:
        is_narrowed |= isinstance(value, Narrow)
        inner: tuple[Expr, ...] = ()
        if isinstance(value, Narrow | Tagged):
            inner = (value.base,)
        elif isinstance(value, First | Either):
            inner = value.options
        elif isinstance(value, Defined) and not use.file.symbols[value.index].name:
            inner = (graph.detail(use.file.symbols[value.index]).value,)
        waiting += [part for part in inner if part not in waiting]
    types = (evaluate(graph, use.file, value) for value in (waiting if is_narrowed else ()))
    return any(has_mark(type_, JOINED) and use.name in whole(graph, type_).names for type_ in types)


def _is_excess(graph: Graph, use: Occurrence, key: Lookup) -> bool:
    """Whether a literal may not have a key that its type lacks. A type with no properties takes any literal."""
    if strictness(graph, use.file, key.base) != Strictness.EXACT:
        return False
    outlines = alternatives(graph, evaluate(graph, use.file, key.base))
    is_an_element = isinstance(key.base, Lookup)
    return all((outline.names or is_an_element) and not outline.is_open for outline in outlines)


def _fails_when_run(graph: Graph, use: Occurrence, lost: Symbol) -> bool:
    """In JavaScript a missing property is only `undefined`, and a class may call what its subclasses define."""
    receivers = [place.receiver for place in use.places if isinstance(place, Absent)]
    if not receivers or (use.role != "write" and all(isinstance(receiver, ModuleValue) for receiver in receivers)):
        return True
    if use.role not in ("call", "construct", "implement", "import"):
        return False
    uses = [other for other in graph.uses(use.file, use.name) if other.target == use.expression]
    sites = (site for other in uses for site in other.sites.unpack())
    is_tested_or_set = any(site.role in ("read", "write") and site.holder == use.holder.index for site in sites)
    is_optional = any(f"{use.name}?.(".encode() in line for line in graph.lines(use.file))
    heirs = [heir for receiver in receivers for heir in _heirs(graph, receiver)]
    return not (is_tested_or_set or is_optional or any(lost.name in heir.members for heir in heirs))


def _heirs(graph: Graph, receiver: Value) -> list[Symbol]:
    return [heir for owner in classes_behind(graph, receiver) for heir in hierarchy.descendants(graph, owner)]


def _is_declared_again(graph: Graph, lost: Symbol) -> bool:
    """Whether an interface in another file may give the member to its namesake, by augmenting it."""
    if lost.parent is None or not lost.parent.is_class:
        return False
    files = (graph.file(path) for path in graph.holding(DECLARES, lost.name) if path != lost.path)
    namesakes = (other for file in files if file is not None for other in file.named(lost.name))
    return any(other.dotted_name.endswith(lost.dotted_name) and may_augment(graph, other) for other in namesakes)
