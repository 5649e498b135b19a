"""Every limit on inference. Past one, a type is unknown, so its calls are possible and never wrong."""

from typing import Final

MAX_INFERENCE_DEPTH: Final = 100
"""Definitions whose types rest on one another in a chain. Generated code can chain thousands."""

MAX_STEPS_IN_A_CYCLE: Final = 300
"""Nothing inside a cycle of definitions is remembered, so a dense one would take exponential time."""

MAX_UNION: Final = 24
"""Alternatives of one type. Each multiplies the cost of the members read from it."""

MAX_TYPE_SIZE: Final = 400
"""Parts of one type. A tuple of tuples can double with each definition."""

MAX_MATCH_DEPTH: Final = 6
"""Levels at which an argument is matched to a parameter. Bounds and structural types can refer to themselves."""

MAX_MATCH_STEPS: Final = 80
"""Parts of one argument that are matched. Structural types with many generic members branch at every level."""

MAX_DELEGATIONS: Final = 6
"""Wrappers looked through to find a member. They can form a ring."""

MANY_CALLS: Final = 100
"""So many calls of one method are not copied to each of its overrides, or the cost would be their product."""

MANY_HEIRS: Final = 100
"""The files that name any of so many classes, or namesakes, are about as many as those that use any one method."""

MAX_NAMESAKES: Final = 20
"""Symbols of one name in one answer that each possible use is weighed against. The cost is their product."""

MAX_KEPT_ANSWERS: Final = 8
"""Whole answers that are remembered. One can take megabytes."""

MIN_READS_OF_A_KEPT_ANSWER: Final = 400
"""With fewer, putting it together again is quick."""

MAX_MEMO_ENTRIES: Final = 600_000
"""Remembered results, at about 300 bytes each. Past this, all are dropped between queries."""

MIN_MEMO_ENTRIES: Final = 50_000
MEMO_ENTRIES_PER_KEY: Final = 8
"""A small repository has a lower limit, or weeks of questions about names long gone would fill its memo."""
