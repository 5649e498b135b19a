"""TypeScript and JavaScript, with or without JSX, and the components of Vue, Svelte and Astro."""

from graphd.facts.language import (
    Container,
    External,
    Files,
    Language,
    Layout,
    Manifests,
    Module,
    Syntax,
    TestRunner,
    library_module,
)
from graphd.languages.typescript import (
    aliases,
    assets,
    commands,
    conventions,
    implied,
    layout,
    load_patterns,
    manifests,
    publishing,
    suite,
)
from graphd.languages.typescript.component_names import disguised_names
from graphd.languages.typescript.dependencies import DEPENDENCIES


def _dialect(file_name: str) -> str | None:
    if file_name.endswith(".min.js"):
        return None
    if file_name.endswith(conventions.COMPONENT_SUFFIXES):
        return file_name.rpartition(".")[2]
    if file_name.endswith(conventions.DECLARATION_SUFFIXES):
        return "declarations"
    dialect = "tsx" if file_name.endswith(".tsx") else "ts" if file_name.endswith("ts") else "js"
    return dialect + conventions.AS_CONFIG if file_name in conventions.TOOL_CONFIGS else dialect


def _module(files: Files, importer: str, specifier: str) -> Module | External | None:
    found = layout.find(files, importer, specifier)
    if isinstance(found, External) and specifier in layout.LIBRARY:
        return library_module(TYPESCRIPT.name, layout.LIBRARY[specifier])
    return found


TYPESCRIPT: Language = Language(
    name="typescript",
    package=__name__,
    family="javascript",
    syntax=Syntax(
        suffixes=(*conventions.SUFFIXES, *conventions.COMPONENT_SUFFIXES),
        grammars=("tree-sitter-typescript", "tree-sitter-javascript"),
        dialect=_dialect,
        implied_names=implied.implied_names,
        containers=dict.fromkeys(conventions.COMPONENT_FORMATS, Container(disguised_names)),
    ),
    manifests=Manifests(manifests.dialect, manifests.read, libraries=("pyjson5", "pyyaml", "wcmatch")),
    layout=Layout(
        module=_module,
        alternatives=layout.alternatives,
        assets=assets.places,
        providers=layout.providers,
        is_one_file=lambda files, module: True,
        import_names=lambda files, path: files.remember(layout.import_names, path),
        is_imported_unnamed=lambda files, symbol: symbol.name in (files.notes(symbol.path) or {}).get("unnamed", ()),
        companions=layout.declarations_of,
        described=layout.described_by,
        may_load=load_patterns.may_load,
        may_be_alias_of=aliases.may_mean,
    ),
    tests=TestRunner(
        runs_tests_from=suite.is_test_file,
        is_test_code=suite.is_test_code,
        marks_tests=True,
        test_name=lambda files, test: " ".join(suite.titles(test)),
        commands=commands.commands,
    ),
    dependencies=DEPENDENCIES,
    publishing=publishing.PUBLISHING,
)
