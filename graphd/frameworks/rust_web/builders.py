"""A router is built by a chain of methods, which may go through locals. The chain's start stands for all of it."""

from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Defined
from graphd.facts.wires import Handed, Local, Mount, Place, Router, Text

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_MAX_LINKS: Final = 1000


def is_a_method_call(term: "Term") -> bool:
    """Not `Type::name()`."""
    receiver = term.receiver if term.is_call else None
    return receiver is not None and not term.file.source.startswith(b"::", receiver.node.end_byte)


def link_of(reading: "Reading", call: "Term") -> "Term":
    """The code of one call without the chain ahead of it, so that an edit of one route is no edit of the others."""
    return reading.term(call.node.children[-1])


class Builders:
    def __init__(self, reading: "Reading", style: str) -> None:
        self._reading, self._style = reading, style
        self._starts: dict[Term, Term] = {}
        self._declared: dict[Term, Place] = {}

    def start_of(self, term: "Term") -> "Term":
        met = [term.value]
        while (last := met[-1]) not in self._starts and is_a_method_call(last) and len(met) < _MAX_LINKS:
            assert last.receiver is not None
            if last.receiver.code == "self":  # a method of the project's own
                break
            met.append(last.receiver.value)
        start = self._starts.get(last) or last.parameter or last
        self._starts.update(dict.fromkeys(met, start))
        return start

    def place_of(self, term: "Term") -> Place:
        start = self.start_of(term)
        function = start.outer
        if function is not None and function.definition is not None and start in function.parameters:
            return Handed(Defined(function.definition), function.parameters.index(start))
        if start.target is not None and not start.is_call:
            return start.target
        return Local(self._reading.number(start.node), start.target)

    def declare(self, term: "Term", prefix: Text = (), is_root: bool = False) -> Place:
        """Record that it is a router. One that a function of the project gave goes on with that function's routes."""
        start, place = self.start_of(term), self.place_of(term)
        if start not in self._declared:
            self._declared[start] = place
            self._reading.add(start, Router(place, self._style, prefix, is_root=is_root))
            if start.is_call and start.target is not None:
                self._reading.add(start, Mount(place, start.target))
        return place

    def is_declared(self, term: "Term") -> bool:
        return self.start_of(term) in self._declared

    def record_results(self, functions: "list[Term]", is_root: bool) -> None:
        """A function stands for the router that it returns."""
        for function in functions:
            for result in function.results if function.definition is not None else ():
                assert function.definition is not None
                result = result.arguments[0] if result.name == "Ok" and result.arguments else result
                if self.start_of(result).is_call or self.is_declared(result):
                    at, place = self.start_of(result), Defined(function.definition)
                    self._reading.add(at, Router(place, self._style, is_root=is_root))
                    self._reading.add(at, Mount(place, self.place_of(result)))
