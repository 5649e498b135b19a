"""The names on which the extractor, the library's stubs and the layout agree."""

import re
from typing import Final

from graphd.facts.names import anchor

SUFFIXES: Final = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
DECLARATION_SUFFIXES: Final = (".d.ts", ".d.mts", ".d.cts")
COMPONENT_FORMATS: Final = ("vue", "svelte", "astro")
"""Each is the suffix of its files, and their dialect."""
COMPONENT_SUFFIXES: Final = tuple([f".{name}" for name in COMPONENT_FORMATS])

# Members that stand for syntax.
CALL: Final = "__call"
INDEX: Final = "__index"
DEFAULT: Final = "__default"
ELEMENT: Final = "__element"
AWAITED: Final = "__awaited"
PROVEN: Final = "__proven"
PROVEN_OF_THIS: Final = "__proven_of_this"
UNWRAPPED: Final = "__unwrapped"
"""What a Vue ref is read as in a template or a store."""
STORED: Final = "__stored"
"""What a Svelte store is read as with a `$`."""
PROPS_MEMBER: Final = "__props"
EVENTS_MEMBER: Final = "__events"
REGISTERED: Final = "__registered"
"""A namespace with the components that a file gives to a whole application."""
TAGS_OF: Final = "__tags_of_"
"""With a property's name: the literals that its type allows, by which a union's members are told apart."""

# The language's own look-ups.
AS_DEFAULT: Final = "default"
"""A module that is its own default export, as one of CommonJS is."""
KEY: Final = "key"
"""The property that a literal's key gives, in the type that is expected of the literal."""
PROPS: Final = "props"
"""What a component expects of its elements."""
OR_ATTRIBUTES: Final = "attributes"
"""As the name of a `PROPS`: an element may give anything else too."""
EVENTS: Final = "events"
"""The events that a component declares."""
AUTO_IMPORT: Final = "auto import"
"""An export that a build tool imports wherever its name is used."""
AUTO_IMPORT_IF_ANY: Final = "any auto import"
"""The same, but where there is none it leads to no place at all, so that another option is tried."""
UNLESS_FOREIGN: Final = "ours"
"""An export of a module, if the module is the repository's."""
GLOBAL_COMPONENT: Final = "component"
"""The component of a tag that its file does not import."""
UNREGISTERED: Final = "unregistered"
"""Such a tag, where nothing is known to give it. The base is an import of a file of its name."""
LITERAL: Final = "literal"
"""The type that is expected of a literal. The base is a tuple of that type and of what the literal spreads."""
SWITCH: Final = "switch"
"""What a switch tests. The base is a tuple of that and of the function that is given what no case takes."""
TEXT: Final = "text"
"""What a string is compared with or given to. The base is a tuple of that alone, and the site's keyword is the text."""
GIVEN: Final = "given"
"""As the name of a `TEXT`: the string is given, and not compared."""
CALLED: Final = "called"
"""What a local that is called holds. The base is the type that it is declared with."""

# Marks are empty interfaces of the prelude. One stands among a type's options, and says what was done to the others.
JOINED: Final = "__Joined"
"""As many options as it has type arguments are an intersection."""
OPTIONALLY: Final = "__Optionally"
"""Any property may be left out."""
WITHOUT: Final = "__Without"
ONLY: Final = "__Only"
LOOSELY: Final = "__Loosely"
"""The type is only roughly known, at any depth, or is not checked."""
MARKS: Final = frozenset({JOINED, OPTIONALLY, WITHOUT, ONLY, LOOSELY})

WHOLE: Final = "export="
"""The export that `module.exports = x` and `export = x` make."""
GLOBALS: Final = "<globals>"
"""As a specifier: what scripts and ambient declarations give to every file of a project."""
NAMELESS: Final = "__nameless"
"""Indexes a use of a default export that spells no name of its file, as in `from ".."` or `module.default`."""
EMPTY_LITERAL: Final = "__empty"
"""Indexes a literal that has no key to be indexed under."""
CHILDREN: Final = "children"
"""The prop that an element gives by having any."""

# Pieces of a path that code puts together.
HERE: Final = "<here>"
"""The directory of the file that writes the path."""
PACKAGE_ROOT: Final = "<package>"
"""The working directory, which is taken to be the package's."""
HOLE: Final = "<?>"
"""Anything, as it is known only at run time."""
GLOBS: Final = "<globs>"
"""Starts a computed import's pattern that is globs, one a line, rather than one such path."""

_TOOLS: Final = "astro babel craco electron.vite jest next nuxt rolldown rollup rsbuild rspack svelte vite vitest vue"
_WEBPACK_VARIANTS: Final = ("base", "common", "dev", "prod")
TOOL_CONFIGS: Final = frozenset(
    stem + suffix
    for stem in (
        *(f"{tool}.config" for tool in _TOOLS.split()),
        *(f"webpack.{variant}{end}" for variant in _WEBPACK_VARIANTS for end in ("", ".conf", ".config")),
        *(f"webpack.config.{variant}" for variant in _WEBPACK_VARIANTS),
        *("webpack.config", ".babelrc"),
    )
    for suffix in (".js", ".cjs", ".mjs", ".ts", ".mts")
)
"""The names of the source files whose aliases are read."""
AS_CONFIG: Final = "+config"
"""Ends the dialect of such a file."""

_EXTENSION: Final = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")


def without_extension(path: str) -> str:
    return _EXTENSION.sub("", path)


def stem_of(path: str) -> str:
    """It is the same for `Row.svelte`, `Row.svelte.ts` and `Row.ts`."""
    stem = without_extension(path)
    return stem.rpartition(".")[0] if stem.endswith(COMPONENT_SUFFIXES) else stem


def key_of(specifier: str) -> str:
    """The word under which an import of a whole file, or of its default export, is indexed."""
    last = stem_of(specifier.rstrip("/").rpartition("/")[2])
    return anchor(last) or NAMELESS


def indexed_name(property_name: str) -> str:
    return NAMELESS if property_name == "default" else property_name
