"""The kinds of input that a query can read, and the footprint that its inputs add up to."""

from collections.abc import Mapping
from typing import Final

from graphd.facts.keys import FILE_NAME, MARKS, SEPARATOR, WIRES, Key
from graphd.facts.names import anchor
from graphd.freshness.scope import Footprint, as_mention

DECLARATIONS: Final = "declarations"
"""What a file defines, without positions. Most edits leave it as it is."""
BODY: Final = "body"
"""All of a file: its uses, positions and text."""
EXISTS: Final = "exists"
"""Whether there is a file or a directory at a path."""
LISTING: Final = "listing"
"""Which files are directly in a directory."""
BELOW: Final = "below"
"""Which files are in a directory, at any depth."""
RESOURCES: Final = "resources"
"""Which files that are no code are in a directory, at any depth."""
KEY: Final = "key"
"""Which files are indexed under a key."""
LOCAL_KEY: Final = "local key"
"""Which files directly in a directory are indexed under a key."""
WORD: Final = "word"
"""Whether a further file holds a word outside code."""
TEXT: Final = "text"
"""The words and the text of any file, code or not."""
SPELLED: Final = "spelled"
"""Whether a further source file holds a word anywhere."""
EVERYTHING: Final = "everything"
"""The whole index. Any change to a source file or a manifest changes it."""
REPOSITORIES: Final = "repositories"
"""Which repositories a root outside git holds. It is known before any answer is complete, so it never lags."""
REPORT: Final = "report"
"""A problem that a layout has found. It never changes, and is an input only to be carried up to the answer."""


def local_key(directory: str, key: str) -> str:
    return f"{directory}{SEPARATOR}{key}"


def footprint_of(inputs: Mapping[str, set[str]]) -> Footprint:
    """`inputs` has an entry for every kind of input."""
    keys = list(map(Key.parse, inputs[KEY]))
    names = [key.name for key in keys if key.namespace != FILE_NAME and key.namespace not in MARKS]
    # A file that is no code can hold a word, or have wires.
    mentioned = set(map(as_mention, [*inputs[WORD], *(key.name for key in keys if key.namespace == WIRES)]))
    spelled = {*inputs[WORD], *mentioned, *inputs[SPELLED]}
    local_names: dict[str, set[str]] = {}
    for directory, _, key in (text.partition(SEPARATOR) for text in inputs[LOCAL_KEY]):
        local_names.setdefault(directory, set()).add(anchor(Key.parse(key).name))
    marked_names: dict[str, set[str]] = {}
    for namespace, name in keys:
        if namespace in MARKS:
            marked_names.setdefault(MARKS[namespace], set()).add(anchor(name))
    return Footprint(
        paths=inputs[DECLARATIONS] | inputs[BODY] | inputs[TEXT],
        probed=inputs[EXISTS],
        listed=inputs[LISTING],
        walked=inputs[BELOW],
        searched=inputs[RESOURCES],
        names={name if name.isascii() and name.isidentifier() else anchor(name) for name in names} | spelled,
        local_names=local_names,
        marked_names=marked_names,
        mentioned=mentioned,
        manifests={key.name for key in keys if key.namespace == FILE_NAME},
        everything=bool(inputs[EVERYTHING]),
    )
