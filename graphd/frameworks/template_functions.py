"""The filters, tags, tests and globals that Python code registers for templates, and the modules that hold them."""

import re
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Final, cast

from graphd.facts.arguments import accepts
from graphd.facts.sites import CallShape
from graphd.facts.wires import Ask, Offer, Wire
from graphd.frameworks.keys import Keys, offers_of
from graphd.freshness.paths import nearest_to
from graphd.graph import Graph
from graphd.graph.conventions import Convention, Target
from graphd.graph.memo import memoised
from graphd.graph.symbols import SourceFile
from graphd.graph.wires import known_strings, offerings_in, wired_files, wires_in

FILTER: Final = "template_filter"
TAG: Final = "template_tag"
TEST: Final = "template_test"
GLOBAL: Final = "template_global"
LOAD: Final = "template_load"
"""The kind of an `Ask` for a library of tags."""
PRELOAD: Final = "template_preload"
"""The kind of an `Offer` that names a module whose tags every template has."""

_LIBRARY: Final = re.compile(r"(?:^|/)templatetags/\w+\.py\Z")
_BUILT_IN: Final = """
    abs add addslashes attr batch blocktrans blocktranslate cache capfirst capitalize center count csrf_token cut
    cycle date debug default default_if_none defined dictsort divisibleby escape escapejs filesizeformat first firstof
    float floatformat force_escape format get_digit groupby humanize i18n indent int intcomma items join json_script
    l10n last length linebreaks linebreaksbr linenumbers list ljust lorem lower make_list map max min naturalday
    naturaltime none now pluralize pprint querystring random range replace reverse rjust round safe slice slugify sort
    spaceless static string stringformat striptags sum time timesince timeuntil title tojson trans translate trim
    truncate truncatechars truncatewords tz unique upper url urlencode urlize widthratio wordcount wordwrap yesno
"""
_ENGINES_OWN: Final = frozenset(_BUILT_IN.split())
"""Where a project's function of such a name is lost, the engine's own takes over."""


def offer_of(kind: str) -> str:
    """Offers have a kind of their own, so that they are found without a look at every template."""
    return f"{kind}_offer"


@dataclass(eq=False, kw_only=True)
class _Functions(Keys):
    passes_arguments = True

    def __post_init__(self) -> None:
        self.offered_by = (offer_of(self.kind), LOAD, PRELOAD)

    def offered_keys(self, graph: Graph, file: SourceFile, offer: Offer) -> Iterable[tuple[Hashable, str]]:
        """A name with its library, which is empty for Jinja's functions, and with None for any library."""
        library = PurePosixPath(file.path).stem if _LIBRARY.search(file.path) else ""
        return [((name, one), name) for name in known_strings(graph, file, offer.name) for one in (library, None)]

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        """Of Django's libraries only those that the template has loaded count, and of those the last."""
        offers, name = offers_of(graph, self), _name_of(wire)
        if (name, None) not in offers:
            return ()
        libraries = reversed(["", *_preloaded(graph), *_loaded(graph, self, file, wire)])
        return _nearest(file, next((offers[name, one] for one in libraries if (name, one) in offers), ()))

    def lacks(self, graph: Graph, file: SourceFile, wire: Wire, lost: Target) -> tuple[str, bool]:
        if (name := _name_of(wire)) != lost.label:  # it may be a library's
            return "" if name in _ENGINES_OWN else f"No {self.noun} `{name}` is known.", False
        is_registered = offers_of(graph, self).get((lost.label, None))
        if is_registered:
            return f"This template does not load the {self.noun} `{lost.label}` now.", lost.label not in _ENGINES_OWN
        # Jinja's tables are plain dictionaries, which code may fill in any way.
        path = lost.symbol.path
        may_live_on = not _LIBRARY.search(path) and any(one.id == lost.symbol.id for one in graph.definitions(path))
        is_sure = self.must_find and is_registered is None and not may_live_on and lost.label not in _ENGINES_OWN
        return f"There is no {self.noun} `{lost.label}` now.", is_sure

    def misfit(self, graph: Graph, wire: Wire, target: Target) -> tuple[str, bool] | None:
        assert isinstance(wire.says, Ask)
        own, added = wire.says.shape, target.shape
        if own is None or added is None or target.symbol.kind != "function":
            return None
        shape = CallShape(own.positional + added.positional, (*own.keywords, *added.keywords))
        detail = graph.detail(target.symbol)
        if accepts(detail.parameters, shape):
            return None
        # Any decorator but the one that registers it may pass more.
        return f"The {self.noun} `{target.label}` does not take these arguments now.", len(detail.decorators) < 2


def _name_of(wire: Wire) -> str:
    assert isinstance(wire.says, Ask)
    return str(wire.says.name[0])


def _nearest(file: SourceFile, targets: Sequence[Target]) -> Sequence[Target]:
    paths = {target.symbol.path for target in targets}
    return [one for one in targets if len(paths) == 1 or one.symbol.path in nearest_to(file.path, paths)]


def _loaded(graph: Graph, functions: _Functions, file: SourceFile, ahead_of: Wire) -> list[str]:
    """The libraries that offer the wire's name, in the order of their last loading."""
    loads, last = _loads(graph, file), {}
    for library in _libraries(graph, functions)[_name_of(ahead_of)]:
        places = loads.get(library, [])
        if count := bisect_left(places, (ahead_of.line + 1, 0)):
            last[library] = places[count - 1]
    return sorted(last, key=last.__getitem__)


@memoised
def _loads(graph: Graph, file: SourceFile) -> dict[str, list[tuple[int, int]]]:
    """The lines and columns at which each library is loaded."""
    places: dict[str, list[tuple[int, int]]] = {}
    for wire in wires_in(graph, file, LOAD):
        places.setdefault(_name_of(wire), []).append((wire.line, wire.column))
    return places


@memoised
def _libraries(graph: Graph, functions: _Functions) -> dict[str, list[str]]:
    """By the name that they offer."""
    found: dict[str, list[str]] = {}
    for name, library in cast("Iterable[tuple[str, str | None]]", offers_of(graph, functions)):
        found.setdefault(name, []).extend([library] if library else [])
    return found


@memoised
def _preloaded(graph: Graph) -> list[str]:
    offers = ((file, wire.says) for file in wired_files(graph, PRELOAD) for wire in offerings_in(graph, file, PRELOAD))
    modules = (name for file, one in offers if isinstance(one, Offer) for name in known_strings(graph, file, one.name))
    return [module.rpartition(".")[2] for module in modules]


class _Libraries(Convention):
    kind = LOAD
    edge = "references"
    homes = _LIBRARY
    leads_to_files = True

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        assert isinstance(wire.says, Ask)
        found = []
        for name in known_strings(graph, file, wire.says.name):
            paths = nearest_to(file.path, list(filter(_LIBRARY.search, graph.manifests(f"{name}.py"))))
            found += [Target(symbol, name) for path in paths for symbol in graph.definitions(path)[:1]]
        return found

    def lacks(self, graph: Graph, file: SourceFile, wire: Wire, lost: Target) -> tuple[str, bool]:
        if (name := _name_of(wire)) != lost.label:
            return "" if name in _ENGINES_OWN else f"No library of tags `{name}` is known.", False
        return f"There is no library of tags `{lost.label}` now.", lost.label not in _ENGINES_OWN

    def runs_target(self, file: SourceFile) -> bool:
        return False


CONVENTIONS: Final = (
    _Functions(kind=FILTER, noun="filter", edge="calls", must_find=True),
    _Functions(kind=TAG, noun="tag", edge="calls", must_find=True),
    _Functions(kind=TEST, noun="test", edge="calls", must_find=True),
    _Functions(kind=GLOBAL, noun="global", edge="calls"),  # the context may have the name too
    _Libraries(),
)
