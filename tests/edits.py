"""Seeded edits to source files of any language."""

import posixpath
import re

_WORD = re.compile(r"[A-Za-z_]\w*")
_COMMENT = re.compile(r"\s*(\{?#|//|<!--) => .*")


def without_expectations(files):
    """They spell every name in the case, which would put every file in every scope."""
    return {path: _COMMENT.sub("", text) for path, text in files.items()}


def random_edit(rng, files, original):
    """{path: new text or None}, made from the present files and those that the case started with."""
    path = rng.choice(sorted(files.keys() | original.keys()))
    roll = rng.random()
    if path not in files or roll < 0.2:
        return {path: original.get(path)}
    if roll < 0.3:
        return {path: None}
    if roll < 0.4:
        other = rng.choice(sorted(original))
        stem, suffix = posixpath.splitext(posixpath.basename(path))
        folder = rng.choice([posixpath.dirname(other), posixpath.splitext(other)[0], ""])
        name = rng.choice([stem, posixpath.splitext(posixpath.basename(other))[0]]) + suffix
        return {path: rng.choice([None, files[path]]), posixpath.join(folder, name): rng.choice([files[path], ""])}
    lines = files[path].split("\n")
    at = rng.randrange(len(lines))
    if roll < 0.55:
        del lines[at]
    elif roll < 0.7:
        lines.insert(at, rng.choice(rng.choice(sorted(original.values())).split("\n")))
    elif words := _WORD.findall(lines[at]):
        vocabulary = sorted(set(_WORD.findall(" ".join(original.values()))))
        lines[at] = re.sub(rf"\b{rng.choice(words)}\b", rng.choice(vocabulary), lines[at], count=1)
    return {path: "\n".join(lines)}


def mangled(rng, text):
    """The bytes of a file after some damage, as while it is being typed."""
    pieces = re.findall(rb"\w+|\s+|.", text.encode(), flags=re.DOTALL) or [b""]
    for _ in range(rng.randint(1, 6)):
        at, roll = rng.randrange(len(pieces)), rng.random()
        if roll < 0.4:
            pieces[at] = b""
        elif roll < 0.7:
            pieces[at] = rng.choice(pieces)
        elif roll < 0.9:
            pieces[at] += rng.choice([*pieces, b"\xff", b"\0", "\u2028é".encode(), b" /* c */ ", b" # c\n"])
        else:
            del pieces[at + 1 :]
    return b"".join(pieces)
