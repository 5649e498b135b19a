"""The terms that Ruby's extractor and its resolver share."""

import re
from typing import Final

from graphd.facts import definitions
from graphd.facts.expressions import ANY_SPACE, CALLABLES
from graphd.facts.heads import Heads, after
from graphd.facts.keys import IMPLIED


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


# What the shared flags mean here. A method of the class itself is PER_CLASS.
MODULE: Final = definitions.ABSTRACT
WRAPPER: Final = definitions.TRANSPARENT
"""An opening of a class or a module that only gives a home to constants."""
BOTH_SIDES: Final = definitions.IN_MODULE
"""A method that its module has too, by `module_function`, or a module that extends itself."""
FOR_INCLUDERS: Final = definitions.IN_HEIRS
"""A module's PER_CLASS method that the classes which include the module get."""
COMPUTED: Final = definitions.WRAPPED
"""A class that makes methods whose names are not written, or a test whose title is not."""
GROUP: Final = definitions.UNREACHABLE
"""A group of examples. It is a class that no constant names."""
SHARED_GROUP: Final = definitions.INJECTED
VARIABLE: Final = definitions.ASSIGNED
"""A field that is an instance variable. Any other is an attribute, with methods that read or write it."""
WRITE_ONLY: Final = definitions.IN_PARENT_MODULE

# The name space of a `Member` says how the call is written. Only one with no receiver reaches what is private.
ON_SELF: Final = ANY_SPACE
ON_OTHER: Final = CALLABLES

# The ways of a `Lookup`.
CONSTANT: Final = "constant"
"""`base::name`."""
OPENINGS: Final = "openings"
"""What a use of the constant `base` depends on: for a class, every opening that adds to it."""
RESULT: Final = "result"
"""What the method that the `Member` in `base` names returns."""
INSTANCE_VARIABLE: Final = "instance variable"
ATTRIBUTE: Final = "attribute"
"""The attribute that `base.name = ...` sets."""
CONSTRUCTED: Final = "constructed"
"""The class of which `base.new` makes an instance."""
SUPER: Final = "super"
"""The method after the one in `base`."""
PASSED: Final = "passed"
"""What the calls of `new` pass for the parameter `name` of the `initialize` in `base`."""
ITEM: Final = "item"
SHARED: Final = "shared examples"
# These are the bases of a class. Each evaluates to an instance of the constant in `base`.
INHERITS: Final = "inherits"
INCLUDES: Final = "includes"
PREPENDS: Final = "prepends"
EXTENDS: Final = "extends"
EXTENDS_INCLUDERS: Final = "extends includers"

CONSTRUCTION: Final = "<new>"
"""With a class's name, that of a made-up field that holds a `Call` of it. The file is indexed as extending it."""
RSPEC: Final = "RSpec"
"""A file that includes modules in every group of examples is indexed as extending this name."""
ANY_METHOD: Final = "#"
ANY_CONSTANT: Final = "::"
"""After a class's name, these are quoted by a file that reaches its methods or constants by a computed name."""

OPERATORS: Final = _set("[] []= + - * / % ** << >> & | ^ <=> == === =~ != < <= > >= ! ~ -@ +@")
CALLED_BY_RUBY: Final = re.compile(
    r"\W+|to_(?:s|str|a|ary|h|hash|i|int|f|proc|sym|io|path|json|param|partial_path)|as_json|inspect|hash|eql\?|each"
    r"|call|coerce|succ|method_missing|respond_to(?:_missing)?\?|const_missing|inherited|included|extended|prepended"
    r"|(?:singleton_)?method_added|append_features|initialize_(?:copy|dup|clone)|marshal_(?:dump|load)|_dump|_load"
    r"|encode_with|init_with|deconstruct(?:_keys)?|pretty_print|message|exception"
)
ITERATORS: Final = _set(
    "each each_with_index each_with_object reverse_each map flat_map collect filter_map select filter reject find "
    "detect any? all? none? count sum sort_by min_by max_by group_by index_by partition uniq to_h find_each"
)
"""They pass each item to their block, which keeps its `self`."""
CORE_CLASSES: Final = _set(
    "BasicObject Object Kernel Module Class Comparable Enumerable Enumerator String Symbol Numeric Integer Float "
    "Array Hash Range Regexp Proc NilClass TrueClass FalseClass Time Date DateTime IO File Dir Set Struct Exception "
    "StandardError Thread Pathname"
)
"""A file that opens one of these adds to Ruby's own."""
LIBRARIES: Final = _set(
    "Minitest RSpec Rails Rack Rake Gem ActiveSupport ActiveRecord ActiveModel ActiveJob ActionController "
    "ActionDispatch ActionView ActionMailer ActiveStorage Net URI JSON OpenSSL Devise Sidekiq Capybara"
)
EXAMPLES: Final = "a group of examples"
LIBRARY_BASES: Final = {
    EXAMPLES: "Minitest::Spec",
    "Minitest::Spec": "Minitest::Test",
    "Minitest::Test": "Minitest::Assertions",
    "ActiveSupport::TestCase": "Minitest::Test",
    **dict.fromkeys(
        _set(
            "ActionDispatch::IntegrationTest ActionDispatch::SystemTestCase ActionController::TestCase "
            "ActionMailer::TestCase ActionView::TestCase ActiveJob::TestCase"
        ),
        "ActiveSupport::TestCase",
    ),
}
"""Projects open these to give helpers to all their tests."""

_HEADS: Final = Heads(
    *after(b"class module", rb"(?:[^\n;<]|(?<=[:\\])\n){0,400}+"),
    *after(b"for", rb".{0,200}+"),
    rb"=>\s*+([\w:\x80-\xff]++)(?=[ \t]*+(?:[\n;#]|then\b))",  # `rescue => ERROR`
    # A constant that is assigned to, alone or in a list.
    rb"([A-Z\x80-\xff][\w\x80-\xff]{0,200}+)(?=[\s\\)]{0,200}+(?:[-+*/%&|^<>]{0,2}=(?![=>~])|,))",
)


def implied_names(source: bytes) -> list[str]:
    return [*_HEADS.marks(source), IMPLIED]
