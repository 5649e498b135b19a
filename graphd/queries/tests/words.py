"""The words of a change and of a test, each kept apart by where it stands."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Final, NamedTuple

from graphd.freshness.paths import name_of, parent_of
from graphd.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.symbols import Symbol
from graphd.queries.tests import source
from graphd.queries.tests.reach import Path
from graphd.queries.tests.suite import is_test, stem

_NAME: Final = re.compile(r"\w+")
_WORD: Final = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_ENDING: Final = re.compile(r"(?<=...)(?:ings?|ers?|ors?|ed|es|e|(?<!s)s)$")
"""An English ending after at least three letters."""
_STRING: Final = re.compile(r""""([^"\n]{4,})"|'([^'\n]{4,})'""")
_PLACEHOLDER: Final = re.compile(r"\$?\{[^{}]*\}|%(?:\(\w+\))?[a-z]|\\.")
"""What varies in a string: a format field, a printf conversion or an escape."""
_STOP_WORDS: Final = frozenset({"test", "spec", "src", "lib", "init", "self", "def", "the", "mod", "index", "a"})
_FAILURE: Final = re.compile(r"(?i)raise|throw|error|except|catch|fail|panic")
_STEM_LENGTH: Final = 7
_MAX_HELPER_LENGTH: Final = 3000
_SIBLING_DAMPING: Final = 0.3
"""How fast a word of a name loses weight as more members of the same scope have it."""
_USERS_READ_FOR_FAILURE: Final = 2
_USERS_READ_FOR_PHRASES: Final = 3
_MIN_PHRASE_LENGTH: Final = 4
_MAX_PHRASE_LENGTH: Final = 24
_MAX_PHRASES: Final = 12

Words = tuple[str, ...]
Weighted = dict[str, float]
"""Words, each with a weight."""


@lru_cache(maxsize=100_000)
def words_of(name: str) -> Words:
    """Cut to their stems, so that `footnotes` meets `Footnote`. Pairs count too, so `CallBlock` meets `callblock`."""
    parts = [word.lower() for word in _WORD.findall(name)]
    stems = [_ENDING.sub("", word) for word in parts]
    short = [word[:_STEM_LENGTH] for word in stems if word not in _STOP_WORDS]
    long = [word for word in stems if len(word) > _STEM_LENGTH]
    pairs = [first + second for first, second in zip(parts, stems[1:], strict=False) if first not in _STOP_WORDS]
    return tuple(dict.fromkeys(map(sys.intern, (*short, *long, *pairs))))


def _words_in(names: Iterable[str]) -> Words:
    return tuple(dict.fromkeys([word for name in dict.fromkeys(names) for word in words_of(name)]))


@lru_cache(maxsize=20_000)
def _file_words(path: str) -> Words:
    """A file such as `__init__.py` or `index.ts` goes by the name of its folder."""
    return words_of(stem(path)) or words_of(_folder_name(path))


def _folder_name(path: str) -> str:
    return name_of(parent_of(path))


@lru_cache(maxsize=20_000)
def _place_words(path: str, suites: tuple[str, ...]) -> Words:
    return _words_in([_folder_name(path), stem(path), *suites])


def _scope_words(symbol: Symbol) -> Words:
    return _words_in(scope.name for scope in _enclosing(symbol))


def _enclosing(symbol: Symbol) -> list[Symbol]:
    """The definitions around a symbol, without its file."""
    return [ancestor for ancestor in symbol.ancestors() if ancestor.index]


class TestWords(NamedTuple):
    title: Words
    place: Words
    """The names of its suite, file and folder."""
    body: Words = ()
    setting: Words = ()
    """Its suite's set-up, and the helpers, fixtures and constants of its file that it names."""


class ReadTest(NamedTuple):
    words: TestWords
    text: str
    constants: tuple[str, ...]
    """The text of the constants that it names."""


def outward_words(test: Symbol) -> TestWords:
    """Those that need no text."""
    suites = tuple([suite.name for suite in _enclosing(test)]) if test.parent_index else ()
    return TestWords(words_of(test.name), _place_words(test.path, suites))


@memoised
def read_test(graph: Graph, test: Symbol) -> ReadTest:
    text = source.text_of(graph, test)
    names = _NAME.findall(text)
    top_level = test.file.symbols[0].members
    named = [top_level[name][0] for name in dict.fromkeys(names) if name in top_level]
    helpers = [symbol for symbol in named if symbol.is_symbol]
    constants = tuple([_constant_text(graph, helper) for helper in helpers if helper.kind == "variable"])
    helpers += _enclosing(test)
    setting = {word for helper in helpers if not is_test(helper) for word in _helper_words(graph, helper)}
    all_words = outward_words(test)._replace(body=_words_in(names), setting=tuple(setting))
    return ReadTest(all_words, text, constants)


_constant_text = memoised(source.text_of)


@memoised
def _helper_words(graph: Graph, helper: Symbol) -> Words:
    """All of its text but the tests in it."""
    tests = [member for namesakes in helper.members.values() for member in namesakes if is_test(member)]
    text = source.text_of(graph, helper, without=tests)
    return _words_in(_NAME.findall(text[:_MAX_HELPER_LENGTH]))


class ChangeWords(NamedTuple):
    name: Weighted
    scope: Weighted
    """The names of the class or function around it."""
    module: Weighted
    body: Weighted
    callers: Weighted
    """The names of the nearest code that uses it."""


def change_words(graph: Graph, symbol: Symbol, near: Sequence[Path] | None) -> ChangeWords:
    """`near` are the paths from its nearest users. With None, only the words that need no text are given."""
    siblings = _member_words(graph, symbol.parent or symbol)
    name = {word: max(1, siblings[word]) ** -_SIBLING_DAMPING for word in words_of(symbol.name)}
    scope = dict.fromkeys(_scope_words(symbol), 1.0)
    module = dict.fromkeys(_file_words(symbol.path), 1.0)
    if near is None:
        return ChangeWords(name, scope, module, {}, {})
    callers: Weighted = {}
    for path in reversed(near):  # the surest comes last, so that a word ends with its highest weight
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
    for path in near[:_USERS_READ_FOR_FAILURE]:
        if path.line:
            texts += source.lines(graph, path.symbol.path)[path.line - 1 : path.line]
            texts += [path.symbol.dotted_name, *source.conditions(graph, path.symbol, path.line)]
    return _FAILURE.search(" ".join(texts)) is not None


def phrases(graph: Graph, symbol: Symbol, near: Sequence[Path]) -> list[str]:
    """The fixed parts of the strings in a symbol and where it is used: a test that expects one has it too."""
    texts = [source.text_of(graph, symbol)]
    texts += [source.statement(graph, path.symbol, path.line) for path in near[:_USERS_READ_FOR_PHRASES] if path.line]
    strings = [double or single for text in texts for double, single in _STRING.findall(text)]
    parts = (part.strip(" .:,'\"") for string in strings for part in _PLACEHOLDER.split(string))
    distinct = dict.fromkeys(part[:_MAX_PHRASE_LENGTH] for part in parts if len(part) >= _MIN_PHRASE_LENGTH)
    return list(distinct)[:_MAX_PHRASES]
