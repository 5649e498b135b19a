"""The words of a change and of a test, each kept apart by where it stands."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Final, NamedTuple

from graphd.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.symbols import Symbol
from graphd.queries.tests import source
from graphd.queries.tests.reach import Path
from graphd.queries.tests.suite import is_test, stem

_NAME: Final = re.compile(r"\w+")
_WORD: Final = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_ENDING: Final = re.compile(r"(?<=...)(?:ings?|ers?|ors?|ed|es|e|(?<!s)s)$")
_STRING: Final = re.compile(r""""([^"\n]{4,})"|'([^'\n]{4,})'""")
_PLACEHOLDER: Final = re.compile(r"\$?\{[^{}]*\}|%(?:\(\w+\))?[a-z]|\\.")
_EMPTY_WORDS: Final = frozenset({"test", "spec", "src", "lib", "init", "self", "def", "the", "mod", "index", "a"})
_FAILURE: Final = re.compile(r"(?i)raise|throw|error|except|catch|fail|panic")
_STEM_LENGTH: Final = 7
_MAX_HELPER_LENGTH: Final = 3000

Words = tuple[str, ...]


@lru_cache(maxsize=100_000)
def words_of(name: str) -> Words:
    """Cut to their stems, so that `footnotes` meets `Footnote`. Pairs count too, so `CallBlock` meets `callblock`."""
    parts = [word.lower() for word in _WORD.findall(name)]
    stems = [_ENDING.sub("", word) for word in parts]
    single = [each[:_STEM_LENGTH] for each in stems if each not in _EMPTY_WORDS]
    long = [each for each in stems if len(each) > _STEM_LENGTH]
    pairs = [first + second for first, second in zip(parts, stems[1:], strict=False) if first not in _EMPTY_WORDS]
    return tuple(dict.fromkeys(map(sys.intern, (*single, *long, *pairs))))


def _words_in(names: Iterable[str]) -> Words:
    return tuple(dict.fromkeys([word for name in dict.fromkeys(names) for word in words_of(name)]))


@lru_cache(maxsize=20_000)
def _file_words(path: str) -> Words:
    return words_of(stem(path)) or words_of(f"/{path}".split("/")[-2])


@lru_cache(maxsize=20_000)
def _place_words(path: str, suites: tuple[str, ...]) -> Words:
    return _words_in([*path.split("/")[-2:-1], stem(path), *suites])


def _scope_words(symbol: Symbol) -> Words:
    return _words_in(each.name for each in symbol.ancestors() if each.index)


class TestWords(NamedTuple):
    title: Words
    place: Words
    """The names of its suite, file and folder."""
    body: Words = ()
    setting: Words = ()
    """Its suite's set-up, and the helpers, fixtures and constants of its file that it names."""


def outward_words(test: Symbol) -> TestWords:
    """Those that need no text."""
    suites = tuple([each.name for each in test.ancestors() if each.index]) if test.parent_index else ()
    return TestWords(words_of(test.name), _place_words(test.path, suites))


@memoised
def read_test(graph: Graph, test: Symbol) -> tuple[TestWords, str, tuple[str, ...]]:
    """Its words, its text, and the text of the constants that it names, where its cases may stand."""
    text = source.text_of(graph, test)
    names = _NAME.findall(text)
    top = test.file.symbols[0].members
    helpers = [top[name][0] for name in dict.fromkeys(names) if name in top and top[name][0].is_symbol]
    tables = tuple([_table(graph, each) for each in helpers if each.kind == "variable"])
    helpers += [each for each in test.ancestors() if each.index]
    setting = {word for each in helpers if not is_test(each) for word in _helper_words(graph, each)}
    return outward_words(test)._replace(body=_words_in(names), setting=tuple(setting)), text, tables


_table = memoised(source.text_of)


@memoised
def _helper_words(graph: Graph, helper: Symbol) -> Words:
    """All of its text but the tests in it."""
    text = source.text_of(
        graph, helper, without=[each for own in helper.members.values() for each in own if is_test(each)]
    )
    return _words_in(_NAME.findall(text[:_MAX_HELPER_LENGTH]))


Weighted = dict[str, float]


class ChangeWords(NamedTuple):
    name: Weighted
    scope: Weighted
    """The names of the class or function around it."""
    module: Weighted
    body: Weighted
    callers: Weighted
    """The names of the nearest code that uses it."""


def change_words(graph: Graph, symbol: Symbol, near: Sequence[Path] | None) -> ChangeWords:
    """Without the symbols near it, only those that need no text."""
    siblings = _member_words(graph, symbol.parent or symbol)
    name = {word: max(1, siblings[word]) ** -0.3 for word in words_of(symbol.name)}
    scope, module = dict.fromkeys(_scope_words(symbol), 1.0), dict.fromkeys(_file_words(symbol.path), 1.0)
    if near is None:
        return ChangeWords(name, scope, module, {}, {})
    callers: Weighted = {}
    for path in reversed(near):
        if (user := path.symbol).index:
            named = (*words_of(user.name), *_scope_words(user), *_file_words(user.path))
            callers.update(dict.fromkeys(named, path.weight))
    body = dict.fromkeys(_words_in(_NAME.findall(source.text_of(graph, symbol))), 1.0)
    return ChangeWords(name, scope, module, body, callers)


@memoised
def _member_words(graph: Graph, scope: Symbol) -> Counter[str]:
    """A word that many members have, as `visit` in a visitor, says little about any one."""
    return Counter(word for name in scope.members for word in words_of(name))


def is_about_failure(graph: Graph, symbol: Symbol, near: Sequence[Path]) -> bool:
    """Whether its name, or the code that leads to its nearest use, says that it runs when something goes wrong."""
    texts = [symbol.dotted_name]
    for path in near[:2]:
        if path.line:
            texts += source.lines(graph, path.symbol.path)[path.line - 1 : path.line]
            texts += [path.symbol.dotted_name, *source.conditions(graph, path.symbol, path.line)]
    return _FAILURE.search(" ".join(texts)) is not None


def phrases(graph: Graph, symbol: Symbol, near: Sequence[Path]) -> list[str]:
    """The fixed parts of the strings in a symbol and where it is used: a test that expects one has it too."""
    texts = [source.text_of(graph, symbol)]
    texts += [source.statement(graph, each.symbol, each.line) for each in near[:3] if each.line]
    strings = [double or single for text in texts for double, single in _STRING.findall(text)]
    parts = (part.strip(" .:,'\"") for string in strings for part in _PLACEHOLDER.split(string))
    return list(dict.fromkeys(part[:24] for part in parts if len(part) >= 4))[:12]
