"""What Rails' base classes give to a project's: finders and relations, and the class methods of mailers and jobs."""

import re
from typing import Final

from graphd.facts.definitions import PER_CLASS, PRIVATE
from graphd.facts.expressions import Lookup
from graphd.frameworks.rails.routes import ACTION
from graphd.graph import Graph
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.semantics import Additions, MemberAccess
from graphd.graph.resolve.values import ClassObject, Foreign, Found, Instance, Places, Value
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.ruby import ancestry
from graphd.languages.ruby.lookups import class_of, core_class, find_method

_MODELS: Final = frozenset({"ActiveRecord::Base", "ApplicationRecord"})
_MAILERS: Final = frozenset({"ActionMailer::Base", "ApplicationMailer"})
_GIVE_A_RECORD: Final = re.compile(
    r"(?:find|find_by|find_sole_by|find_or_create_by|find_or_initialize_by|create_or_find_by|first_or_create"
    r"|first_or_initialize|create|build|first|second|last|take|sole|find_by_(?!sql)\w+)!?"
)
_GIVE_A_RELATION: Final = re.compile(
    r"all|where|not|or|and|order|reorder|limit|offset|includes|preload|eager_load|references|joins|left_(?:outer_)?joins"
    r"|select|distinct|group|having|merge|none|unscoped|unscope|lock|readonly|from|excluding|reload|load"
)
_CALLED_BY_RAILS: Final = re.compile(r"(?:^|/)(?:db/\w*migrate|config/initializers|app/(?:channels|policies))/")


class _Models(MemberAccess):
    """A relation is described as an array of its model, which also has the model's class methods."""

    def supplied(self, graph: Graph, receiver: Value, symbol: Symbol, name: str) -> Places:
        if isinstance(receiver, ClassObject):
            record = receiver.instance
        elif isinstance(receiver, Instance) and symbol.file.is_library and len(next(iter(receiver.arguments), ())) == 1:
            record = receiver.arguments[0][0]
        else:
            return ()
        model = class_of(record)
        if model is None or model.file.is_library or _MODELS.isdisjoint(ancestry.of(graph, model, False).libraries):
            return ()
        if _GIVE_A_RELATION.fullmatch(name):
            return (Instance(core_class(graph, model.file, "Array"), ((record,),)),)
        if _GIVE_A_RECORD.fullmatch(name) or (name == "new" and symbol is not model):
            return (record,)
        return () if isinstance(receiver, ClassObject) else (find_method(graph, model.file, ClassObject(record), name),)


class _MailersAndJobs(MemberAccess):
    def supplied(self, graph: Graph, receiver: Value, symbol: Symbol, name: str) -> Places:
        if not isinstance(receiver, ClassObject) or symbol.file.is_library:
            return ()
        found = ancestry.of(graph, symbol, False)
        if name == "set" and any("perform" in step.body.members for step in found.steps):
            return (receiver,)
        if _MAILERS.isdisjoint(found.libraries):
            return ()
        if name == "with":
            return (receiver,)
        action = find_method(graph, symbol.file, receiver.instance, name)
        return (action,) if isinstance(action, Found) else ()


def _action(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    controllers = [value.instance for value in evaluate(graph, file, lookup.base) if isinstance(value, ClassObject)]
    found = [find_method(graph, file, controller, lookup.name) for controller in controllers]
    actions = [place for place in found if isinstance(place, Found) and not place.symbols[-1].flags & PRIVATE]
    return [Found(action.symbols) for action in actions] or (Foreign(lookup.name, unbound=True),)


def _way_in(graph: Graph, symbol: Symbol) -> str:
    if not symbol.index or symbol.flags & PRIVATE:
        return ""
    if symbol.kind == "method" and symbol.name == "perform" and not symbol.flags & PER_CLASS:
        return "a job, which a queue runs"
    if symbol.kind == "class" and not symbol.parent_index and "app/helpers/" in symbol.path:
        return "a helper, which Rails includes in views"
    if symbol.kind == "class" and symbol.name.endswith(("Validator", "Serializer", "Policy", "Decorator")):
        return "a library may find it by its name"
    return (
        "Rails or a library calls it by convention"
        if symbol.kind != "field" and _CALLED_BY_RAILS.search(symbol.path)
        else ""
    )


ADDITIONS: Final = Additions(
    lookups={ACTION: _action}, member_access=(_Models(), _MailersAndJobs()), entry_points=(_way_in,)
)
