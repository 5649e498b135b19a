"""The words with which libraries commonly say that a string names code. Each is matched against a key or a callee."""

import re
from typing import Final


def _any_of(words: str) -> re.Pattern[str]:
    """Each may have a receiver in front."""
    return re.compile(rf"(?:[\w.]*\.)?(?:{'|'.join(words.split())})")


LOOKS_UP: Final = _any_of(
    r"(?:get|set|has|del)attr attrgetter methodcaller patch\.object spyOn spy stub replaceProperty invoke"
    r" invokeMethod [gs]etField get(?:Declared)?(?:Method|Field) (?:Method|Field)ByName (?:Method|Field)Source"
)
"""A call that finds a member or a function by its name, often on its first argument."""
TITLES_A_TEST: Final = re.compile(r"(?:test|it|describe)(?:\.\w+)?")
NAMES_A_CLASS: Final = _any_of("ForeignKey OneToOneField ManyToManyField relationship Relationship get_model through")
NAMES_WHAT_IS_REGISTERED: Final = _any_of("url_for url_path_for usefixtures getfixturevalue")
NAMES_A_METHOD: Final = re.compile(r"on[A-Z]\w+|[\w-]+(?:Methods?|[-_]method)|method_name|methodName")
NAMES_MEMBERS: Final = _any_of(
    r"(?:\w+_)?fields? fieldsets list_(?:display\w*|filter|editable) ordering order_by exclude actions \w+_together"
    r" values(?:_list)? only defer (?:select|prefetch)_related \w*validator validates"
    r" mappedBy back_populates source"
)
"""Members of the class that the code around it is about."""
NAMES_MODULES: Final = re.compile(r"-m|(?:\w+_)?(?:APPS|modules|plugins)|import_module|importorskip")
NAMES_A_HELPER: Final = re.compile(r"#\[.*\b(?:default|with|getter|function|custom|\w+_(?:with|if|fn)) ?= ?\"\Z")
"""This one is matched against the line ahead of the name: an attribute whose string a macro turns into a path."""
BINDS: Final = re.compile(r"[(\[*@:].+|v-.+|ng-.+|x-.+|on:?[a-z]+")
"""An attribute whose value is an expression."""
QUERIES_AN_ENTITY: Final = re.compile(
    r'(?:\bselect\b[^"]*\b(?:from|join)|"(?:delete )?from|"update)\s+\Z', re.IGNORECASE
)
"""Matched against the text ahead of the name."""
