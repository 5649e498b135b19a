"""The queries about what a change affects."""

from typing import Literal, NotRequired, TypedDict

from graphd.protocol.declarations import Arguments, Command, Parameter, Query, Report
from graphd.protocol.limits import DEFAULT_LIMIT, PAGE_LIMIT
from graphd.protocol.parameters import BASE_REF, DIFF, IDS, LIMIT, PATHS, SCOPE, WALK
from graphd.protocol.records import QueryAnswer, SymbolRecord, Unresolved, Use

Risk = Literal["NONE", "LOW", "MEDIUM", "HIGH", "CRITICAL", "UNKNOWN"]


class InTests(TypedDict, total=False):
    """What the switch `tests` adds to a dependent."""

    in_tests: bool


class DependentRecord(SymbolRecord, InTests):
    via: str
    edge: str
    line: int
    text: str


class PossibleCalls(TypedDict):
    name: str
    total: int
    sites: list[Use]


class MentionSite(TypedDict):
    file_path: str
    line: int
    kind: Literal["string", "docs", "other"]
    text: str


class Mentioned(TypedDict):
    name: str
    file_count: int
    sites: list[MentionSite]


class Exposed(TypedDict):
    id: str
    how: str


class Problem(TypedDict):
    file_path: str
    error: str


class Affected(QueryAnswer):
    """What depends on some symbols, whether they were named or found in a diff."""

    by_depth: NotRequired[dict[str, list[DependentRecord]]]
    by_depth_counts: dict[str, int]
    total_affected: int
    importers: list[str]
    importer_count: int
    possible: list[PossibleCalls]
    mentions: list[Mentioned]
    exposed: list[Exposed]
    exposed_count: int
    problems: list[Problem]
    test_files: list[str]
    risk: Risk
    risk_reason: str
    syntax_errors: list[str]
    truncated: bool


class TestRecord(SymbolRecord):
    reason: str
    run: str


class WithoutCommand(TypedDict):
    """A listed test that `commands` does not run."""

    id: str
    reason: str


class ChosenTests(TypedDict, total=False):
    """What the switch `tests` adds."""

    tests: list[TestRecord]
    test_count: int
    commands: list[str]
    without_command: list[WithoutCommand]


TESTS = (
    Parameter("tests", "switch", default=False, socket_only=True, keyword="with_tests"),
    Parameter("test_limit", "number", least=0, socket_only=True),
)


def _page(renderer: str) -> Report:
    """It has room for thousands of dependents, but a command that names thousands of tests is of no use."""
    defaults = {"limit": PAGE_LIMIT, "test_limit": DEFAULT_LIMIT}
    return Report(renderer, needs=("tests",), defaults=defaults, is_for_agents=False)


class Impact(Affected, ChosenTests):
    symbols: list[SymbolRecord]
    symbol_count: int
    unresolved: list[Unresolved]


EXPLAIN_CHANGE_IMPACT = Query(
    "explain_change_impact",
    parameters=(IDS, *WALK, *TESTS),
    result=Impact,
    handler="graphd.queries.impact:explain",
    text="graphd.render.views.impact:draw_impact",
    paged=("symbols", "importers", "exposed"),
    reports={"html": _page("graphd.render.page:render_impact")},
    command=Command(
        "impact",
        "show what depends on a symbol or a file",
        examples=(
            "graphd impact Cart.total",
            "graphd impact shop/money.py::price --depth 1 --limit 200",
            "graphd impact shop/money.py --summary-only",
        ),
    ),
    tool="Call before you change, rename or delete a symbol or a field. Lists its direct and indirect dependents "
    "with path:line, through imports, re-exports and inheritance; possible uses; mentions in strings, templates and "
    "settings; whether it is exposed outside the repository; a risk and the test files.",
)


class FileChangeRecord(TypedDict):
    path: str
    change_kind: str
    previous_path: NotRequired[str]


class Origin(TypedDict, total=False):
    """Of a symbol that was renamed or moved."""

    previous_id: str


class ChangedSymbol(SymbolRecord, Origin):
    change: str
    signature_changed: bool
    signature: str
    previous_signature: str


class BrokenUse(Use):
    """Also a suspect."""

    column: int
    end_column: int
    target: str
    reason: str
    detail: str
    text: str


class ChangeSummary(QueryAnswer):
    """All that `detect_changes` gives with `dependents: false`."""

    changed_files: list[str]
    file_changes: list[FileChangeRecord]
    unindexed_files: list[str]
    changed_symbols: list[ChangedSymbol]
    changed_symbol_count: int
    implied_symbol_count: int
    """How many of them, at the end of the list, follow from a rename or from a class that came or went."""
    truncated: bool


class ChangeExtras(ChosenTests, total=False):
    """What the switches `dead_code` and `tests` add."""

    dead_code: list[SymbolRecord]
    pending_unknown: list[str]
    untested: list[str]
    changed_worktrees: list[str]
    """The command and the MCP tool add it to an empty diff."""


class Changes(ChangeSummary, Affected, ChangeExtras):
    broken: list[BrokenUse]
    broken_count: int
    suspects: list[BrokenUse]
    suspect_count: int


def _needs_dependents(given: Arguments) -> str | None:
    if not given["dependents"] and (given["format"] != "json" or given["tests"] or given["dead_code"]):
        return "`dependents: false` needs the format json, and no `tests` or `dead_code`"
    return None


DETECT_CHANGES = Query(
    "detect_changes",
    parameters=(
        SCOPE,
        BASE_REF,
        PATHS._replace(spelling="both"),
        *WALK,
        Parameter("dead_code", "switch", default=False, socket_only=True, keyword="with_dead_code"),
        *TESTS,
        Parameter("dependents", "switch", default=True, socket_only=True, keyword="with_dependents"),
    ),
    objection=_needs_dependents,
    result=Changes,
    handler="graphd.queries.changes:detect",
    lags_only_with="dead_code",
    text="graphd.render.views.impact:draw_changes",
    paged=("changed_symbols", "broken", "suspects", "importers", "exposed"),
    reports={
        "markdown": Report("graphd.render.markdown:render_markdown", needs=("tests",)),
        "html": _page("graphd.render.page:render_changes"),
    },
    command=Command(
        "changes",
        "show what a git diff affects and breaks",
        examples=(
            "graphd changes",
            "graphd changes --scope staged --fail-on broken",
            "graphd changes --base-ref origin/main --format markdown",
            "graphd changes --format html > changes.html",
        ),
        extend="graphd.frontends.cli.gate:add_gate",
    ),
    tool="Call after editing and before you commit. From the git diff: broken uses, which a compiler or a run would "
    "reject, each with the reason and its source line: fix them. Suspects, such as strings and templates that probably "
    "meant something deleted, renamed or re-signed: check them. Then the changed symbols, their dependents, mentions "
    "and the test files.",
)


class TestSelection(QueryAnswer):
    tests: list[TestRecord]
    total: int
    commands: list[str]
    without_command: NotRequired[list[WithoutCommand]]
    truncated: bool
    unindexed_files: NotRequired[list[str]]
    """Only for a diff."""


class AffectedTests(TestSelection):
    unresolved: list[Unresolved]


AFFECTED_TESTS = Query(
    "affected_tests",
    parameters=(IDS._replace(required=False, help=f"{IDS.help} (default: the diff)"), *DIFF, LIMIT),
    result=AffectedTests,
    handler="graphd.queries.changes:affected_tests",
    text="graphd.render.views.impact:draw_tests",
    paged=("tests",),
    command=Command(
        "tests",
        "list the tests to run for symbols, or for a git diff",
        examples=(
            "graphd tests",
            "graphd tests Cart.total --limit 10",
            'lines=$(graphd tests --command) && sh -ec "$lines"',
        ),
        extend="graphd.frontends.cli.shell_lines:add_shell_lines",
    ),
    tool="Call to choose which tests to run, for ids or else for the git diff. Likeliest first, with commands that "
    "run them.",
)
