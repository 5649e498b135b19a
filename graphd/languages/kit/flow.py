"""The flow of assignments: what each local holds at the point being read.

For languages whose locals belong to a whole function and take the type of whatever was last assigned. An extractor
reads the code once, in order, and says where control splits, ends and comes together:

    before, ends = flow.snapshot(), []
    for branch in branches:
        flow.resume(before)
        context.visit(branch, scope)
        flow.end_branch(ends)
    flow.join(ends)

A key with a dot, such as `self.item`, is a path: an attribute of which more is known here than its class says.

A loop is read once too, although a read early in it also finds what the previous round assigned further down. Each
local that the loop assigns enters it with a mark among its values, which an assignment removes. A read that still
finds the mark gets a stand-in: a made-up field, whose value is filled in when the loop ends. A local that
closures assign to has a stand-in too, which collects what they give it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple, final

from msgspec import Struct
from msgspec.structs import astuple

from graphd.facts.definitions import UNREACHABLE
from graphd.facts.expressions import NOTHING, Defined, Expr, First, either, options_of
from graphd.languages.kit.bounds import bounded
from graphd.languages.kit.builder import FactsBuilder
from graphd.languages.kit.history import ABSENT, History, Point, Values

MAX_ROUNDS: Final = 4
"""How many rounds a value is followed through, as in `node = node.next()`. Each makes its expression longer."""


@dataclass(slots=True)
class _Loop:
    mark: Defined
    """Stands for what a local held when the previous round ended. Its index is negative, and no read returns it."""
    carried: list[str]
    """The locals and paths that were given the mark."""
    nest: dict[int, Expr]
    """The value of each stand-in of the outermost loop and of those in it. They may refer to one another."""
    stand_ins: dict[str, int] = field(default_factory=dict)
    ends: list[Point] = field(default_factory=list)
    """The points after which the loop may be over."""
    rounds: list[Point] = field(default_factory=list)
    """The points after which another round may start."""


class _Shared(NamedTuple):
    """A local that closures assign to."""

    stand_in: int
    is_captured: bool
    """This flow is that of one of the closures."""


@final
class Flow(History):
    __slots__ = ("_parent", "_paths", "ever", "facts", "has_paths", "is_reachable", "loops", "shared")

    def __init__(self, values: Values, facts: FactsBuilder, parent: int) -> None:
        """`values` is a scope's `names`, which the flow keeps up to date. Stand-ins become children of `parent`."""
        super().__init__(values)
        self.facts = facts
        self._parent = parent
        self.shared: dict[str, _Shared] = {}
        self.ever: Values = {}
        """All that each local is given anywhere, which is what a closure may find in it."""
        self.is_reachable = True
        self.has_paths = False
        """Few functions have any, and the others are spared the search for them."""
        self._paths: dict[str, dict[str, None]] = {}
        """For each local or path, the longer paths from it that have been known at any point."""
        self.loops: list[_Loop] = []
        """Those around this point. With none, `values` may be read directly."""

    # Straight code.

    def read(self, key: str) -> Expr:
        value = self.values.get(key)
        for loop in self.loops:
            if loop.mark in options_of(value):
                if key not in loop.stand_ins:
                    loop.stand_ins[key] = self._define_stand_in()
                value = either(_without(value, [loop.mark]), _held_by(loop.stand_ins[key]))
        return value

    def assign(self, name: str, value: Expr) -> None:
        if self.has_paths:
            self._forget_paths_from(name)
        if self.shared and (shared := self.shared.get(name)):
            if shared.is_captured:
                collected = self.facts[shared.stand_in].detail
                collected.value = bounded(either(collected.value, value))
            value = either(value, _held_by(shared.stand_in))
        self.put(name, value)
        self.ever[name] = bounded(either(self.ever[name], value)) if name in self.ever else value

    def narrow(self, known: Mapping[str, Expr]) -> None:
        """Go on knowing more of some locals or paths, as after a test of their types."""
        for key, value in known.items():
            self.put(key, value)
            base = key
            while "." in base:
                base, self.has_paths = base.rpartition(".")[0], True
                self._paths.setdefault(base, {})[key] = None

    def known_of(self, names: Iterable[str]) -> Values:
        """What some locals, and the paths from them, hold here."""
        keys = (key for name in names for key in (name, *self._paths.get(name, ())))
        return {key: self.read(key) for key in keys if key in self.values}

    @contextmanager
    def assuming(self, known: Mapping[str, Expr]) -> Iterator[None]:
        """Narrow for the length of one operand."""
        before = {key: self.values.get(key, ABSENT) for key in known}
        self.narrow(known)
        yield
        for key, value in before.items():
            self.put(key, value)

    def forget(self, path: str) -> None:
        if path in self.values:
            self.put(path, ABSENT)

    def _forget_paths_from(self, base: str) -> None:
        for path in self._paths.get(base, ()):
            self.forget(path)

    def stop(self) -> None:
        """Control leaves, as with `return`."""
        self.is_reachable = False

    # Branches.

    def resume(self, point: Point) -> None:
        """Go on from an earlier snapshot."""
        self.move_to(point)
        self.is_reachable = True

    def end_branch(self, ends: list[Point]) -> None:
        """Add the present point to `ends`, if control reaches it."""
        if self.is_reachable:
            ends.append(self.snapshot())

    def join(self, ends: Sequence[Point]) -> None:
        """Go on from any of these points. A local needs a value at one of them, and a path at all."""
        if not ends:
            self.stop()
            return
        self.resume(ends[0])
        joined: Values = {}
        for other in ends[1:]:
            for key, earlier in self.move_to(other).items():
                held, value = joined.get(key, earlier), self.values.get(key, ABSENT)
                if held is ABSENT or value is ABSENT:
                    joined[key] = ABSENT if "." in key else value if held is ABSENT else held
                elif held is not value:
                    joined[key] = bounded(either(held, value))
        for key, value in joined.items():
            self.put(key, value)

    # Closures.

    def share(self, name: str) -> None:
        """Say, before a function's body is read, that its closures may assign to a local at any time."""
        if name not in self.shared:
            self.shared[name] = _Shared(self._define_stand_in(), is_captured=False)
            if name in self.values:
                self.assign(name, self.values[name])

    def capture(self, name: str, owner: "Flow", declared: Expr = None) -> None:
        """Take up a local that `owner`, which has been read to its end, shares. `declared` is its written type."""
        if shared := owner.shared.get(name):
            self.shared[name] = _Shared(shared.stand_in, is_captured=True)
            self.ever[name] = declared or owner.ever[name]
            self.put(name, self.ever[name])

    def _define_stand_in(self) -> int:
        return self.facts.define("<assigned elsewhere>", "field", self._parent, UNREACHABLE, NOTHING)

    # Loops.

    def begin_loop(self, assigned: Set[str]) -> None:
        """`assigned` has the locals and paths that the loop may assign to."""
        if self.has_paths:
            for key in assigned:
                self._forget_paths_from(key)
        carried = sorted(key for key in assigned if "." not in key or key in self.values)
        loop = _Loop(Defined(-1 - len(self.loops)), carried, self.loops[-1].nest if self.loops else {})
        self.loops.append(loop)
        for key in carried:
            self.put(key, either(self.values.get(key, NOTHING), loop.mark))

    def may_leave_loop(self) -> None:
        """The innermost loop can end here, as at its condition. For `break`, go on to `stop`."""
        if self.loops:
            self.loops[-1].ends.append(self.snapshot())

    def end_round(self) -> None:
        """Control goes back to the start of the innermost loop, as with `continue`."""
        if self.loops and self.is_reachable:
            self.may_leave_loop()
            self.loops[-1].rounds.append(self.loops[-1].ends[-1])
        self.stop()

    def end_loop(self) -> None:
        self.end_round()
        marks = [loop.mark for loop in self.loops]
        loop = self.loops.pop()
        for key, values in self._held_at(loop.rounds, loop.stand_ins.keys()).items():
            loop.nest[loop.stand_ins[key]] = bounded(_without(either(*values), marks))
        if loop.nest and not self.loops:
            for index, value in _unrolled(loop.nest).items():
                self.facts[index].detail.value = value
        self.join(loop.ends)
        for key in loop.carried:  # the ends include those of the rounds, which is all that the mark stood for
            if key in self.values:
                self.put(key, _without(self.values[key], [loop.mark]))

    def _held_at(self, points: Sequence[Point], keys: Set[str]) -> dict[str, list[Expr]]:
        """The values that each key has at any of the points."""
        found: dict[str, list[Expr]] = {key: [] for key in keys}
        here = self.snapshot()
        for position, point in enumerate(points if keys else ()):
            changed = self.move_to(point)
            for key in filter(found.__contains__, changed) if position else keys:
                found[key].append(self.values.get(key))
        self.move_to(here)
        return found


def _without(value: Expr, unwanted: Sequence[Expr]) -> Expr:
    return either(*[option for option in options_of(value) if option not in unwanted])


def _held_by(stand_in: int) -> Expr:
    """A bare `Defined` would look to an extractor like the name of a symbol."""
    return First((Defined(stand_in),))


def _unrolled(stand_ins: Mapping[int, Expr]) -> dict[int, Expr]:
    """Their values, free of one another. The resolver follows a cycle only once, and gives up on a dense one."""
    settled: dict[int, Expr] = dict.fromkeys(stand_ins, NOTHING)
    for _ in range(MAX_ROUNDS):
        before = settled.copy()
        for index, value in stand_ins.items():
            grown = _substituted(value, settled)
            if bounded(grown) is not None or settled[index] is NOTHING:
                settled[index] = bounded(grown)
        if settled == before:
            break
    return settled


def _substituted(part: Any, values: Mapping[int, Expr]) -> Any:
    """An expression, or any part of one, with `values` in the place of the definitions with those indices."""
    if isinstance(part, Defined):
        return values.get(part.index, part)
    if isinstance(part, tuple):
        return tuple([_substituted(item, values) for item in part])
    if isinstance(part, Struct):
        return type(part)(*_substituted(astuple(part), values))
    return part
