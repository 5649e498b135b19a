"""Whether a mention means one symbol, rather than a namesake or nothing in particular.

A path that leads to the symbol is enough. A bare name must stand where code is named (see `conventions`), and either
have no namesake, or be tied to the symbol's class more closely than to that of any namesake.
"""

import re
from collections.abc import Callable
from functools import cached_property
from pathlib import PurePosixPath
from typing import Final

from graphd.facts.definitions import ENTRY, INJECTED, TEST
from graphd.facts.keys import DECLARES, USES
from graphd.graph import Graph
from graphd.graph.symbols import Symbol
from graphd.queries.breaks import conventions
from graphd.queries.breaks.moved import has_a_module_at
from graphd.queries.breaks.spelling import is_distinctive, last_word
from graphd.queries.mentions.addresses import Fit, address_of
from graphd.queries.mentions.hits import Form, Hit, hits
from graphd.queries.mentions.surroundings import Surroundings

_WORD: Final = re.compile(r"\w+")
_ITSELF: Final = frozenset({"self", "this", "cls", "Self"})
_IMPORT_AHEAD: Final = re.compile(r"\bfrom ([\w.]+) import [\w, (]*\Z")
_IMPORT_BEHIND: Final = re.compile(r"""[\w\s,]*\} from ["']([^"']+)""")
_FILE_SUFFIXES: Final = frozenset({"json", "yaml", "yml", "toml", "xml", "html", "css", "csv", "sql", "log", "env"})
_CLASS_LITERAL: Final = re.compile(r"(\w+)\.class\.")
_SOURCE_AHEAD: Final = re.compile(r"""\bsource ?= ?["'][\w.]+\Z""")
_CONTROLLER_AHEAD: Final = re.compile(r"""\baction\W{1,4}["'](?:[^"']*[ >])?([\w-]+)#\Z""")
_SELECTS_A_TEST: Final = re.compile(r"\s--?(?:run|k|tests?|bench|fuzz)[ =]\W{0,2}\Z")
_HAS_TEMPLATES_OF_ITS_OWN: Final = (".yaml", ".yml", ".tpl")
"""Deployment tools fill these in from their own data."""


class Meaning:
    def __init__(self, graph: Graph, symbol: Symbol, name: str) -> None:
        """`name` is what the mentions spell: the symbol's own, or its property's."""
        self._graph, self._symbol, self._address, self._name = graph, symbol, address_of(symbol), name
        self._rivals = [
            other
            for spelled in dict.fromkeys([name, self._address.name])
            for path in graph.holding(DECLARES, spelled)
            if (file := graph.file(path))
            for other in file.named(spelled)
            if other.id != symbol.id and not other.flags & TEST and not self._is_behind_the_accessor(other)
        ]
        self._is_a_member, self._owner = self._address.is_a_member, _owner_of(symbol)
        self._is_unique = not self._rivals and name not in symbol.file.language.library_words
        self._is_telling = self._is_unique and is_distinctive(name)

    def _is_behind_the_accessor(self, other: Symbol) -> bool:
        return other.kind == "field" and other.name != self._symbol.name and other.path == self._symbol.path

    def is_meant_by(self, around: Surroundings, is_outside_code: bool, only_by_address: bool) -> bool:
        hit, symbol = around.hit, self._symbol
        if hit.is_in_a_comment or (hit.form == Form.PART and symbol.index):
            return False
        if hit.form != Form.PROSE and self._is_addressed_by(hit):
            is_something_else = self._is_a_registered_name(hit) or self._is_a_key_or_a_file(around)
            return not is_something_else and self._fits_no_rival(hit)
        if only_by_address or not symbol.index or symbol.kind == "alias":
            return False
        if hit.form == Form.MEMBER:
            return self._is_a_member and self._is_the_receivers(around, is_outside_code)
        if around.is_a_whole_string and (verdict := self._is_named_by_convention(around)) is not None:
            return verdict
        if self._is_a_member:
            return self._is_the_bare_member(around, is_outside_code)
        return self._is_the_bare_definition(around, is_outside_code)

    # Paths

    def _is_addressed_by(self, hit: Hit) -> bool:
        if not self._address.is_spelled_by(hit):
            return False
        if not self._symbol.index:
            return hit.qualifier[-1:] == self._address.outer[-1:] and not self._is_another_files(hit)
        # A package does not hand on what its modules import, so only the module's own name leads to an import.
        return self._symbol.kind != "alias" or self._is_behind_its_module(hit)

    def _is_behind_its_module(self, hit: Hit) -> bool:
        written = [word for word in hit.qualifier if word != self._address.suffix]
        return written[-1] in (self._address.outer[-1], address_of(self._symbol.file.symbols[0]).name)

    def _is_another_files(self, hit: Hit) -> bool:
        """A module's name is often also that of a folder, or of a file of another kind."""
        following = re.search(rf"{re.escape(self._address.name)}(/|\.\w+)?", hit.text)
        if hit.form == Form.PART and following is not None and following[1] not in (None, f".{self._address.suffix}"):
            return True
        own = PurePosixPath(self._symbol.path)
        module = own.with_suffix("") if own.stem.endswith(self._address.name) else own.parent
        if module.name not in hit.text:  # only its last word is, as `provider` is of `main-provider`
            return True
        return self._graph.is_directory(str(module)) or self._has_a_nearer_twin(module, hit)

    def _has_a_nearer_twin(self, module: PurePosixPath, hit: Hit) -> bool:
        """Projects in one repository often have files with the same path below their roots."""
        tails = [PurePosixPath(*module.parts[-count:]) for count in range(2, len(module.parts) + 1)]
        twins = (folder / tail for folder in PurePosixPath(hit.path).parents for tail in tails)
        return any(has_a_module_at(self._graph, str(twin)) for twin in twins)

    def _fits_no_rival(self, hit: Hit) -> bool:
        best = max((address_of(rival).fit(hit) for rival in self._rivals), default=Fit.NONE)
        if best == Fit.NONE:
            return True
        return best < self._address.fit(hit) and not any(self._may_be_re_exported(rival, hit) for rival in self._rivals)

    def _may_be_re_exported(self, rival: Symbol, hit: Hit) -> bool:
        """By a file that stands for the folder in which the path ends."""
        folders = (folder for folder in PurePosixPath(rival.path).parents if folder.name in hit.qualifier[-2:])
        files = (self._graph.file(path) for folder in folders for path in self._graph.listing(str(folder)))
        tops = (file.symbols[0] for file in files if file is not None and file.symbols)
        return any(address_of(top).name == PurePosixPath(top.path).parent.name for top in tops)

    def _is_a_key_or_a_file(self, around: Surroundings) -> bool:
        """As `server.port=80` and `config.json` are, whatever the modules `server` and `config` define."""
        qualifier = around.hit.qualifier
        if self._name in _FILE_SUFFIXES and around.line_before.endswith("."):
            return not around.hit.is_called
        starts_the_line = len(qualifier) == 1 and around.line_before.lstrip() == f"{qualifier[0]}."
        return starts_the_line and self._symbol.kind == "variable" and around.after.lstrip(" ").startswith(("=", ":"))

    def _is_a_registered_name(self, hit: Hit) -> bool:
        """As with `@task(name="shop.tasks.old")`, which keeps the old path working."""
        return hit.qualifier in self._registered_paths

    @cached_property
    def _registered_paths(self) -> set[tuple[str, ...]]:
        own = hits(self._graph, self._symbol.path, self._name) if self._symbol.flags & ENTRY else ()
        return {hit.qualifier for hit in own if re.search(r"""\bname ?= ?["']""", hit.text)}

    # A name behind a receiver

    def _is_the_receivers(self, around: Surroundings, is_outside_code: bool) -> bool:
        hit = around.hit
        receiver = "".join(hit.qualifier[-1:])
        if receiver in _ITSELF:
            return self._is_at_home(hit.path)
        if self._is_its_controllers_action(around):
            return True
        if _is_declared_as(around.before.encode(), receiver, self._owner) and (hit.is_called or not is_outside_code):
            return True
        is_bound = conventions.BINDS.fullmatch(around.attribute) or _SOURCE_AHEAD.search(around.line_before)
        if not (hit.is_in_a_tag or hit.is_called or is_bound):
            return False
        if any(last_word(_owner_of(rival)) == last_word(receiver) for rival in self._rivals):
            return False
        if not receiver and self._is_unique and not hit.path.endswith(_HAS_TEMPLATES_OF_ITS_OWN):
            return self._is_telling or around.line_before.endswith((" .", "{.", "(."))
        is_telling = self._is_telling and not self._name.isupper()  # the environment has such names too
        return is_telling or (bool(receiver) and last_word(receiver) == last_word(self._owner))

    def _is_its_controllers_action(self, around: Surroundings) -> bool:
        """As `data-action="click->date-picker#open"` is of `date_picker_controller.js`."""
        found = _CONTROLLER_AHEAD.search(around.line_before)
        own = PurePosixPath(self._symbol.path).stem.replace("_", "-")
        return found is not None and own == f"{found[1].rpartition('--')[2]}-controller"

    # A whole string that a key or a call says is a name

    def _is_named_by_convention(self, around: Surroundings) -> bool | None:
        """None if no convention applies."""
        symbol, path = self._symbol, around.hit.path
        label = around.key if around.key not in ("", "to", "value") else around.holder
        if conventions.TITLES_A_TEST.fullmatch(label):
            return False
        if conventions.LOOKS_UP.fullmatch(label):
            return self._is_looked_up(around)
        if around.after[1:3] == "](":
            return self._is_telling
        if conventions.NAMES_A_HELPER.search(around.line_before):
            return not self._is_a_member and self._is_nearest(path)
        if symbol.is_class and (conventions.NAMES_A_CLASS.fullmatch(label) or around.before.endswith('name=".')):
            return not self._rivals
        if symbol.flags & (ENTRY | INJECTED) and conventions.NAMES_WHAT_IS_REGISTERED.fullmatch(label):
            return not self._rivals
        if symbol.kind == "method" and conventions.NAMES_A_METHOD.fullmatch(label) and not self._name.isupper():
            is_an_event = label.startswith("on")
            if self._is_at_home(path) or self._is_configured_in(path) or (is_an_event and self._is_unique):
                return True
        if self._is_a_member and conventions.NAMES_MEMBERS.fullmatch(label):
            code = self._definition_around(around)
            if self._only_own(lambda owner: bool(re.search(rf"\b{re.escape(owner)}(?![a-z])", code))):
                return True
        return None

    def _is_looked_up(self, around: Surroundings) -> bool:
        subject, hit = around.first_argument, around.hit
        if self._owner in _WORD.findall(hit.text) or subject == self._owner:
            return True
        if _CLASS_LITERAL.match(around.holder):  # of another class
            return self._is_telling
        if not subject or subject in _ITSELF:
            return self._is_unique or self._is_at_home(hit.path)
        if self._is_a_member and self._only_own(lambda owner: _is_declared_as(around.text, subject, owner)):
            return True
        if self._only_own(lambda owner: last_word(owner) == last_word(subject)):
            return True
        if self._is_a_member or self._is_telling:
            return self._is_unique
        is_an_alias = re.search(rf"\bas {subject}\b|\b{subject} = require\(".encode(), around.text) is not None
        return self._is_unique and is_an_alias and self._owner.encode() in around.text

    def _definition_around(self, around: Surroundings) -> str:
        """The text of the top-level definition that the mention is in."""
        for symbol in self._graph.definitions(around.hit.path)[1:]:
            position = self._graph.position(symbol) if symbol.is_symbol and not symbol.parent_index else None
            if position is not None and position.start_line <= around.hit.line <= position.end_line:
                lines = around.text.split(b"\n")[position.start_line - 1 : position.end_line]
                return b"\n".join(lines).decode(errors="replace")
        return ""

    # Any other bare name

    def _is_the_bare_member(self, around: Surroundings, is_outside_code: bool) -> bool:
        hit = around.hit
        is_bound = conventions.BINDS.fullmatch(around.attribute) and not around.line_before.endswith(("'", "."))
        if hit.is_in_a_tag or is_bound:
            is_a_value = not around.line_before.rstrip().endswith(("'", '"', "|")) or around.line_before.endswith('="')
            if is_a_value and self._is_at_home(hit.path):
                return True
            if self._is_telling and is_a_value and self._is_run_as_a_helper(around):
                return True
            if self._is_telling and around.line_before.endswith("*{"):  # a property of the form's object
                return True
        is_an_identifier = around.is_a_whole_string and around.key in ("id", "name", "property")
        if is_outside_code and is_an_identifier and self._is_configured_in(hit.path):
            return True
        if not self._is_telling or not (hit.form == Form.ALONE or (hit.is_called and is_outside_code)):
            return False
        if is_outside_code:
            return bool(self._graph.words(hit.path).standing(self._owner))
        return hit.path in self._graph.holding(USES, self._owner)

    def _is_run_as_a_helper(self, around: Surroundings) -> bool:
        """A bare word in a tag is mostly a key of the data, unless it is called or the tag holds code."""
        is_code = around.hit.is_called or "<%" in around.line_before
        is_a_variable_or_a_key = around.line_before.endswith(("@", "$", ":")) or around.after.startswith(":")
        return self._symbol.kind == "method" and is_code and not is_a_variable_or_a_key

    def _is_the_bare_definition(self, around: Surroundings, is_outside_code: bool) -> bool:
        hit, symbol = around.hit, self._symbol
        is_registered = bool(symbol.flags & ENTRY)
        if is_outside_code and self._is_imported(around):
            return True
        if symbol.is_class and is_registered and conventions.QUERIES_AN_ENTITY.search(around.before):
            return not self._rivals
        if symbol.flags & TEST and is_outside_code and _SELECTS_A_TEST.search(around.line_before):
            return self._is_telling
        if hit.form == Form.ALONE:
            is_data = symbol.kind == "variable"  # a constant often has the name of a key, which outlives it
            return (self._is_telling and not is_data and (is_outside_code or is_registered)) or self._is_listed(hit)
        if not is_outside_code or hit.form == Form.PROSE or not self._is_unique:
            return False
        is_a_filter = hit.is_in_a_tag and is_registered and around.line_before.rstrip().endswith("|")
        is_in_code = hit.path.endswith(symbol.file.language.syntax.compiled_with) or around.attribute.startswith("on")
        return (
            is_a_filter or (hit.is_called and is_in_code) or (self._is_telling and (hit.is_in_a_tag or hit.is_called))
        )

    def _is_imported(self, around: Surroundings) -> bool:
        """By a notebook, a script's inline code or a component, which graphd does not parse."""
        found = _IMPORT_AHEAD.search(around.line_before) or _IMPORT_BEHIND.match(around.after)
        if found is None or ("/" not in found[1] and found.re is _IMPORT_BEHIND):  # an outside package
            return False
        words = _WORD.findall(re.sub(r"\A(?:\$|[@~]/)|\.[cm]?[jt]sx?\Z", "", found[1]))
        as_a_path = around.hit._replace(qualifier=tuple(words))
        return self._address.is_spelled_by(as_a_path) and self._fits_no_rival(as_a_path)

    def _is_listed(self, hit: Hit) -> bool:
        """Among the names that its own file exports."""
        file = self._graph.file(hit.path) if hit.path == self._symbol.path else None
        return file is not None and bool(file.symbols) and self._symbol.name in (file.exports or ())

    # Ties between a file and the symbol

    def _only_own(self, holds_for: Callable[[str], bool]) -> bool:
        """Whether something is so of the symbol's class or module, and of no namesake's."""
        return holds_for(self._owner) and not any(holds_for(_owner_of(rival)) for rival in self._rivals)

    def _is_at_home(self, path: str) -> bool:
        """The symbol's own file, or a template or setting that is named after that file or the class."""
        return _is_home_of(self._symbol, path) and not any(_is_home_of(rival, path) for rival in self._rivals)

    def _is_nearest(self, path: str) -> bool:
        return not self._rivals or self._is_at_home(path)

    def _is_configured_in(self, path: str) -> bool:
        """Whether the file has a path to the symbol's class, and names the class of no namesake."""
        owner = self._symbol.parent
        if owner is None or not self._only_own(lambda name: bool(self._graph.words(path).standing(name))):
            return False
        return any(map(address_of(owner).is_spelled_by, hits(self._graph, path, owner.name)))


def _owner_of(symbol: Symbol) -> str:
    """The name of its class or, if it has none, of its module."""
    if symbol.parent is None:
        return ""
    return symbol.parent.name if symbol.parent.index else address_of(symbol.parent).name


def _is_home_of(symbol: Symbol, path: str) -> bool:
    own, other = PurePosixPath(symbol.path), PurePosixPath(path)
    if own.suffix == other.suffix:
        return own == other
    return own.with_suffix("") == other.with_suffix("") or other.stem.lower() == _owner_of(symbol).lower()


def _is_declared_as(text: bytes, variable: str, class_name: str) -> bool:
    """As by `Order o`, `o: Order` or `o = new Order`."""
    if not (variable and class_name[:1].isupper() and class_name.encode() in text):
        return False
    name, kind = re.escape(variable), re.escape(class_name)
    return re.search(rf"\b{kind} (?:as |AS )?{name}\b|\b{name} ?[:=] ?(?:new )?{kind}\b".encode(), text) is not None
