"""Whether a name that has lost its definition is surely an error."""

import re
from collections import Counter
from typing import Final

from graphd.facts.definitions import IN_CLASS, INTRODUCED, LOCAL
from graphd.facts.expressions import First, Import, Lookup, Member, Name
from graphd.facts.keys import DECLARES
from graphd.graph import hierarchy
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members, modules
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.rules import Occurrence
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Absent, ClassObject, Function, ModuleValue, Signature, Value
from graphd.graph.symbols import Symbol
from graphd.languages.typescript.conventions import DEFAULT, GLOBAL_COMPONENT, JOINED
from graphd.languages.typescript.layout import may_augment
from graphd.languages.typescript.outlines import alternatives, has_mark, keys_of, whole
from graphd.languages.typescript.rules.chains import chain_of
from graphd.languages.typescript.rules.expectations import Strictness, strictness
from graphd.languages.typescript.rules.leniency import is_javascript
from graphd.languages.typescript.rules.narrowing import types_before_tests
from graphd.strategies.rules import UnlessSupplied
from graphd.strategies.rules.absence import receiver_classes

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
_MIXED_INTO: Final = re.compile(rb"(?<![\w$])([\w$]++)\.prototype\s*[,)\[]")
_OF_EVERY_FUNCTION: Final = frozenset({"name", "length", "call", "apply", "bind"})
_OF_EVERY_OBJECT: Final = frozenset({"toString", "valueOf", "toLocaleString", "hasOwnProperty", "constructor"})


class Undeclared(UnlessSupplied):
    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool | None:
        if any(isinstance(place, Absent) and _passes_on_a_library(graph, place.receiver) for place in use.places):
            return None if lost.kind == "alias" else False
        if use.name in _OF_EVERY_OBJECT or _is_declared_again(graph, lost) or _may_be_in_a_dropped_part(graph, use):
            return False
        if _is_in_a_template(use):  # It sees no global, and a name that it lacks is only `undefined`.
            return use.role == "call" or not is_javascript(use.file)
        if not any(isinstance(place, Absent) for place in use.places) and _GLOBAL.fullmatch(use.name):
            return False
        if isinstance(use.expression, Lookup) and use.expression.way == GLOBAL_COMPONENT:
            return False  # Vue only warns of a tag that it does not know.
        if isinstance(use.expression, Lookup):
            return not is_javascript(use.file) and _is_excess(graph, use, use.expression)
        if is_javascript(use.file) and not _fails_when_run(graph, use, lost):
            return False
        return super().is_rejected(graph, use, lost)

    def unseen_sources(self, graph: Graph, use: Occurrence) -> Counter[str]:
        """As by `Object.assign(Cart.prototype, mixin)` beside a class of JavaScript."""
        owners = receiver_classes(graph, use)
        classes = {own for owner in owners for own in lineage.of(graph, owner).ancestors if is_javascript(own.file)}
        mixed = ((own, name) for own in classes for name in _MIXED_INTO.findall(graph.source(own.file)))
        return Counter(own.name for own, name in mixed if name == own.name.encode())

    def may_have(self, graph: Graph, place: Absent, lost: Symbol) -> bool:
        if isinstance(place.receiver, Function | Signature | ClassObject) and lost.name in _OF_EVERY_FUNCTION:
            return True
        if keys := keys_of(place.receiver):
            return lost.name in keys
        return super().may_have(graph, place, lost)

    def class_may_have(self, graph: Graph, owner: Symbol, lost: Symbol) -> bool:
        adds_to_a_global = _GLOBAL.fullmatch(owner.name) and may_augment(graph, lost)
        if adds_to_a_global:
            return True
        if owner.kind != "class":
            return super().class_may_have(graph, owner, lost)
        if members.in_class(graph, owner, DEFAULT):
            return True
        # No library's base has a member that a subclass may declare as private.
        return not lost.flags & (IN_CLASS | INTRODUCED) and chain_of(graph, owner).may_inherit(lost.name)


def _is_in_a_template(use: Occurrence) -> bool:
    """Whether it is a bare name that is sought first in a component's props, rather than among the globals."""
    first, *_, last = use.expression.options if isinstance(use.expression, First) else (None, None)
    return isinstance(last, Name) and isinstance(first, Member) and not isinstance(first.base, Import)


def _passes_on_a_library(graph: Graph, module: Value) -> bool:
    """Whether a module has an `export *` from a library, at any remove."""
    waiting = [module] if isinstance(module, ModuleValue) else []
    for source in waiting:
        for top in graph.definitions(source.module.file)[:1] if source.module.file else ():
            for passed in modules.wildcard_sources(graph, top, LOCAL):
                if not isinstance(passed, ModuleValue) or passed.module.is_library:
                    return True
                waiting += [passed] if passed not in waiting else []
    return False


def _may_be_in_a_dropped_part(graph: Graph, use: Occurrence) -> bool:
    if not isinstance(use.expression, Member):
        return False
    types = types_before_tests(graph, use.file, use.expression.base)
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
    if not receivers:
        return use.role != "write"  # outside strict mode, that makes a global
    if use.role != "write" and all(isinstance(receiver, ModuleValue) for receiver in receivers):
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
