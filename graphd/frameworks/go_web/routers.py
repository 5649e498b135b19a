"""Which values of a file are routers, and where each goes: into a field, to a function, or back to the caller."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Defined, Expr, InstanceOf, Pointer
from graphd.facts.wires import Handed, Local, Mount, Place, Router
from graphd.frameworks.go_web.libraries import LIBRARIES, package_of

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

GROUPING: Final = ("Group", "Route", "Subrouter")
_SAME_ROUTER: Final = ("With", "Use", "StrictSlash", "UseEncodedPath", "SkipClean")
_NAMED_AS_ONE: Final = re.compile(rb"\.\w*(?:[Rr]outer|[Mm]ux|[Ee]ngine|[Ee]cho|[Gg]in|Group)\b(?=[,)])")
"""A field that is passed on. Its type is mostly declared in another file."""
_MAX_STEPS: Final = 12


class Routers:
    def __init__(self, reading: "Reading") -> None:
        self._reading = reading
        self._styles: dict[Term, str] = {}
        """Of the calls that make a router, and the parameters that are one. A group has its parent's, so none."""
        names = [name for library in LIBRARIES.values() for name in library.makers]
        for call in reading.calls(*dict.fromkeys(names)):
            if (library := LIBRARIES.get(package_of(call.origin))) and call.name in library.makers:
                self._styles[call] = library.style.name
        self._styles.update({call: "" for call in reading.calls(*GROUPING) if call.receiver})
        for index, definition in enumerate(reading.facts.definitions):
            declared = {one.name: self._style_of(one.type) for one in definition.detail.parameters}
            name = reading.name_of(index) if any(declared.values()) else None
            for parameter in name.outer.parameters if name and name.outer else ():
                if style := declared.get(parameter.code):
                    self._styles[parameter] = style

    def source_of(self, term: "Term") -> "Term":
        """The call, the parameter or the variable that it comes from."""
        for _ in range(_MAX_STEPS):
            term = term.value
            if not (term.is_call and term.receiver and term.name in _SAME_ROUTER):
                break
            term = term.receiver
        return term.parameter or term

    def is_one(self, term: "Term") -> bool:
        return self.source_of(term) in self._styles

    def style_of(self, term: "Term") -> str:
        """Empty if this file does not say."""
        return self._styles.get(self.source_of(term), "")

    def place_of(self, term: "Term") -> Place:
        source = self.source_of(term)
        if source in self._styles and source.is_call:
            return self._fields.get(source) or source.place
        function = source.outer
        if function is not None and source in function.parameters and function.definition is not None:
            return Handed(Defined(function.definition), function.parameters.index(source))
        if function is not None and source in function.parameters:
            return Local(self._reading.number(source.node))
        return source.place

    def record(self) -> None:
        reading = self._reading
        for source, style in self._styles.items():
            if style:
                reading.add(source, Router(self.place_of(source), style, is_root=source.is_call))
        for index, definition in enumerate(reading.facts.definitions):
            style = self._style_of(definition.detail.value) if definition.kind in ("field", "variable") else ""
            if style and (name := reading.name_of(index)):
                reading.add(name, Router(Defined(index), style))
        for use in [*self._uses, *reading.terms_matching(_NAMED_AS_ONE)]:
            self._record_use(use)

    def _record_use(self, use: "Term") -> None:
        reading, call, source = self._reading, use.outer, self.source_of(use)
        if not source.is_call and source in self._styles and (field := _field_given(use)) is not None:
            reading.add(use, Mount(self.place_of(use), field))
        if call is None or not call.is_call or use not in call.arguments or call.target is None:
            return
        reading.add(use, Mount(self.place_of(use), Handed(call.target, call.arguments.index(use))))
        # A function that returns its router inside middleware stands for that router.
        outermost = [call, *_calls_around(call)][-1]
        function, style = use.function, self._styles.get(source)
        if style and source.is_call and function and any(result.value is outermost for result in function.results):
            reading.add(use, Router(function.place, style, is_root=True))
            reading.add(use, Mount(function.place, self.place_of(use)))

    @cached_property
    def _uses(self) -> "list[Term]":
        """Each term that is one of the routers."""
        names = {(source.bound_to or source).name for source in self._styles if source.bound_to or not source.is_call}
        spelled = re.compile(rb"\b(?:%b)\b(?!\.)" % "|".join(map(re.escape, sorted(names))).encode())
        named = self._reading.terms_matching(spelled) if any(names) else []
        return [*self._styles, *(term for term in named if self.is_one(term) or self._is_kept_in(term))]

    def _is_kept_in(self, term: "Term") -> bool:
        return term.target is not None and not term.is_call and term.assigned in self._styles

    @cached_property
    def _fields(self) -> "dict[Term, Expr]":
        """The field, or the variable of the package, that keeps each. Other functions know it by that."""
        return {self.source_of(use): field for use in self._uses if (field := _field_given(use)) is not None}

    def _style_of(self, type_: Expr) -> str:
        type_ = type_.value if isinstance(type_, Pointer) else type_
        origin = self._reading.origin_of(type_.type) if isinstance(type_, InstanceOf) else ""
        library = LIBRARIES.get(package_of(origin))
        return library.style.name if library and origin.rpartition(".")[2] in library.types else ""


def _field_given(value: "Term") -> Expr:
    """A server's `Handler` is a library's field, and no name for the router."""
    name = value.bound_to
    literal = name.outer.outer if name and name.outer else None
    is_a_servers = name is not None and name.name == "Handler" and (literal is None or literal.name in ("Server", ""))
    return None if name is None or is_a_servers else name.target


def _calls_around(call: "Term") -> "Iterator[Term]":
    while (outer := call.outer) is not None and outer.is_call and call in outer.arguments:
        yield (call := outer)
