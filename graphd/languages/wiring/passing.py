"""What the calls of a wrapping function pass to it. A file is read again for its calls of other files' wrappers."""

from collections.abc import Iterable, Iterator, Sequence

from graphd.facts.wires import Passed, Relay, Text, Wire, takes_arguments
from graphd.languages.wiring.reading import Reading
from graphd.languages.wiring.shapes import Named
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


def passed_to_own_wrappers(reading: Reading, wires: Iterable[Wire]) -> list[Passed]:
    """By name, so some may be calls of other functions. A function that passes its parameter on is a wrapper too."""
    wrappers = list(dict.fromkeys(wire.says.function for wire in wires if isinstance(wire.says, Relay)))
    found: dict[tuple[int, int], Passed] = {}
    for wrapper in wrappers:
        names = (
            call.shape.name for call in reading.calls(reading.facts[wrapper].name) if isinstance(call.shape, Named)
        )
        points = ((name.start_point.row + 1, name.start_point.column) for name in names if name is not None)
        for call in passed_at(reading, [point for point in points if point not in found]):
            found[call.line, call.column] = call
            passes_on = any(takes_arguments(text) for texts in call.arguments for text in texts)
            if passes_on and call.function is not None and call.function not in wrappers:
                wrappers.append(call.function)
    return list(found.values())


def _texts(reading: Reading, argument: Term) -> Sequence[Text]:
    return () if argument.is_list else reading.texts(argument)
