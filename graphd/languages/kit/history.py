"""A table that can go back to any earlier state, at a cost in line with what has changed and not with its size."""

from dataclasses import dataclass
from typing import Any, Final, TypeAlias

from graphd.facts.expressions import Expr

Values: TypeAlias = dict[str, Expr]

ABSENT: Final[Any] = object()
"""In place of the value of a key that the table does not have."""


@dataclass(slots=True, eq=False)
class Point:
    """One state. It keeps only the keys in which it differs from the state that it came from."""

    parent: "Point | None"
    depth: int
    before: Values
    after: Values


_START: Final = Point(None, 0, {}, {})


class History:
    __slots__ = ("_before", "_point", "values")

    def __init__(self, values: Values) -> None:
        self.values = values
        """The present state. From the first snapshot on, only `put` may change it."""
        self._point = _START
        self._before: Values = {}
        """What the keys that have been put since `_point` held there."""

    def put(self, key: str, value: Expr) -> None:
        """With ABSENT, the key goes."""
        if key not in self._before:
            self._before[key] = self.values.get(key, ABSENT)
        if value is ABSENT:
            self.values.pop(key, None)
        else:
            self.values[key] = value

    def snapshot(self) -> Point:
        if before := self._before:
            after = {key: self.values.get(key, ABSENT) for key in before}
            self._point, self._before = Point(self._point, self._point.depth + 1, before, after), {}
        return self._point

    def move_to(self, target: Point) -> Values:
        """Returns what was held, until now, under each key that may have changed."""
        if target is self._point and not self._before:
            return {}
        wanted, ahead = self._before, []
        here: Any = self._point
        there: Any = target
        while here is not there:
            if here.depth >= there.depth:
                wanted.update(here.before)
                here = here.parent
            else:
                ahead.append(there)
                there = there.parent
        for point in reversed(ahead):
            wanted.update(point.after)
        values, held = self.values, {}
        for key, value in wanted.items():
            held[key] = values.get(key, ABSENT)
            if value is ABSENT:
                values.pop(key, None)
            else:
                values[key] = value
        self._point, self._before = target, {}
        return held
