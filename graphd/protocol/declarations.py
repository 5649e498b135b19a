"""What a method's declaration is made of.

The socket's checks, a command's flags and an MCP tool's schema all follow from it. Code in higher layers is named as
`module:function`, and loaded only where it runs. Every command imports this, and `dataclasses` is too slow for that.
"""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from graphd.protocol.records import QueryAnswer

AnswerT = TypeVar("AnswerT", bound=Mapping[str, object])
QueryAnswerT = TypeVar("QueryAnswerT", bound=QueryAnswer)

Arguments = Mapping[str, Any]
"""The values of one request, by parameter name."""

Kind = Literal["switch", "number", "text", "content", "choice", "time", "id", "ids", "paths", "file"]
"""`text` is short and never empty, while `content` is a whole file's. `ids`, `paths` and `file` lie in the root."""

COMMON_FORMATS = ("text", "json", "toon", "gcx")


class Parameter(NamedTuple):
    name: str
    kind: Kind
    help: str | None = None
    """For the command's `--help`."""
    tool_help: str | None = None
    """For the MCP tool's schema."""
    required: bool = False
    default: bool | int | None = None
    least: int | None = None
    most: int | None = None
    choices: tuple[str, ...] = ()
    spelling: Literal["flag", "positional", "both"] = "flag"
    """How the command takes it."""
    metavar: str | None = None
    socket_only: bool = False
    """Neither the command nor the tool offers it."""
    keyword: str | None = None
    """What the handler calls it, if not by its name."""


class Command(NamedTuple):
    name: str
    summary: str
    examples: tuple[str, ...] = ()
    extend: str | None = None
    """A function of the parser, for a command that has flags of its own or does more than print the answer."""


class Report(NamedTuple):
    """A format that only some methods have."""

    renderer: str
    needs: tuple[str, ...] = ()
    """The switches that make the answer hold all that the report shows."""
    defaults: Mapping[str, int] = {}
    """In place of the parameters' own."""
    is_for_agents: bool = True
    """Whether the MCP tool offers it."""


class Method(Generic[AnswerT]):
    """A method that reads no graph. Its handler is a coroutine function of the session and the parameters."""

    def __init__(
        self,
        name: str,
        *,
        parameters: tuple[Parameter, ...] = (),
        result: type[AnswerT],
        handler: str,
        text: str | None = None,
        command: Command | None = None,
        tool: str | None = None,
    ) -> None:
        """`text` draws the answer, which otherwise prints field by field. `tool` describes the method to an agent."""
        self.name = name
        self.parameters = parameters
        self.result = result
        self.handler = handler
        self.text = text
        self.command = command
        self.tool = tool
        self.paged: tuple[str, ...] = ()
        self.reports: Mapping[str, Report] = {}

    @property
    def formats(self) -> tuple[str, ...]:
        return (*COMMON_FORMATS, *self.reports)

    @property
    def tool_formats(self) -> tuple[str, ...]:
        return (*COMMON_FORMATS, *(name for name, report in self.reports.items() if report.is_for_agents))

    def takes(self, name: str) -> bool:
        return any(parameter.name == name for parameter in self.parameters)

    def switches_for(self, format: object) -> dict[str, bool]:
        """What a request must add, so that its answer has all that the format shows."""
        return {switch: True for name, report in self.reports.items() if name == format for switch in report.needs}

    def defaults_for(self, format: str) -> dict[str, int]:
        """What a request in this format means where it does not say."""
        return dict(self.reports[format].defaults) if format in self.reports else {}


REQUIRE_FRESH = Parameter(
    "require_fresh",
    "switch",
    help="wait up to 5 s, and exit 3 rather than lag",
    tool_help="Wait up to 5 s for indexing; fail rather than lag.",
    default=False,
)
WAIT_DEADLINE = Parameter(
    "wait_deadline",
    "time",
    help="stop waiting at this RFC 3339 time, or after seconds",
    tool_help="RFC 3339 time at which to stop waiting.",
    metavar="WHEN",
)
FOLLOW_UP = Parameter("follow_up", "switch", default=False, socket_only=True)
FRESHNESS = (REQUIRE_FRESH, WAIT_DEADLINE, FOLLOW_UP)


class Query(Method[QueryAnswerT]):
    """A method that reads the graph. It also takes `FRESHNESS`, and the daemon labels its answer.

    Its handler is a plain function of a graph. `graphd.queries.binding` says what else the function can ask for.
    """

    def __init__(
        self,
        name: str,
        *,
        parameters: tuple[Parameter, ...] = (),
        result: type[QueryAnswerT],
        handler: str,
        text: str,
        paged: tuple[str, ...] = (),
        command: Command | None = None,
        tool: str | None = None,
        reports: Mapping[str, Report] | None = None,
        reads_everything: bool = False,
        lags_only_with: str | None = None,
        objection: Callable[[Arguments], str | None] | None = None,
    ) -> None:
        """
        `paged` names the answer's lists that `limit` cuts.
        `reads_everything` is for a query that any file can change.
        `lags_only_with` names the switch without which the handler has no use for its `lags`, which are costly.
        `objection` says what is wrong with arguments that are each valid, but do not go together.
        """
        parameters = (*parameters, *FRESHNESS)
        super().__init__(
            name, parameters=parameters, result=result, handler=handler, text=text, command=command, tool=tool
        )
        self.paged = paged
        self.reports = reports or {}
        self.reads_everything = reads_everything
        self.lags_only_with = lags_only_with
        self.objection = objection


def load(name: str) -> Callable[..., Any]:
    """The function that a declaration names as `module:function`."""
    module, _, attribute = name.partition(":")
    function: Callable[..., Any] = getattr(import_module(module), attribute)
    return function
