"""What the calls of a wrapping function pass to it. Files keep no record of that, so they are read again for it."""

from collections.abc import Iterable, Iterator, Sequence

from graphd.facts.wires import Passed, Text
from graphd.languages.wiring.reading import Reading
from graphd.languages.wiring.terms import Term


def passed_at(reading: Reading, points: Iterable[tuple[int, int]]) -> Iterator[Passed]:
    """`points` are the line and the column of the name in each call."""
    for line, column in points if reading.facts.regions is None else ():  # the points are those of the whole file
        name = reading.root.named_descendant_for_point_range((line - 1, column), (line - 1, column + 1))
        if name is not None and (call := reading.call_of(name)) is not None:
            keywords = {keyword: _texts(reading, value) for keyword, value in call.keywords.items()}
            arguments = [_texts(reading, argument) for argument in call.arguments]
            digest = reading.digest(call)
            yield Passed(arguments, keywords, call.holder, line, column, digest, *reading.function_around(call))


def _texts(reading: Reading, argument: Term) -> Sequence[Text]:
    return () if argument.is_list else reading.texts(argument)
