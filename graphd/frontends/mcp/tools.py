"""The tools as an agent sees them. Every session pays for these words, so they stay under 10,000 characters.

Each tool is the socket method of the same name, and the daemon checks its arguments.
"""

from typing import Any, assert_never

from mcp.types import Tool, ToolAnnotations

from graphd.protocol.declarations import Method, Parameter, Query
from graphd.protocol.registry import METHODS

INSTRUCTIONS = (
    "graphd keeps a code graph of this repository in step with the files on disk. Prefer it to grep for finding who "
    "uses a symbol: it searches strings, templates and settings too. "
    "Each answer starts with `relations: fresh`, `pending` or `failed`. Only fresh (`complete: true`) "
    "includes every edit so far. On pending, ask again with require_fresh; on failed, follow the hint. Never conclude "
    "that something is unused or safe from an answer that is not fresh. "
    "If you work in a git worktree or another repository, pass a path inside it as `root` to every tool."
)
LAGGING = " If it is not `fresh` (`complete: false`), the listed files are not counted yet: retry with require_fresh."

TOOL_METHODS = {name: method for name, method in METHODS.items() if method.tool}


def tool_of(method: Method[Any]) -> Tool:
    offered = [parameter for parameter in method.parameters if not parameter.socket_only]
    properties = {parameter.name: _property(parameter) for parameter in offered}
    properties["root"] = {"type": "string", "description": "A path in another checkout."}
    properties["format"] = {"type": "string", "enum": list(method.tool_formats), "default": "text"}
    schema: dict[str, object] = {"type": "object", "properties": properties}
    if required := [parameter.name for parameter in offered if parameter.required]:
        schema["required"] = required
    return Tool(
        name=method.name,
        description=f"{method.tool}{LAGGING}" if isinstance(method, Query) else method.tool,
        input_schema=schema,
        annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )


def _property(parameter: Parameter) -> dict[str, object]:
    """It leaves out what an agent would assume: a default of 0 or false, and the bounds of a plain count."""
    schema = _schema_of_kind(parameter)
    if parameter.most is not None:
        schema |= {"minimum": parameter.least or 0, "maximum": parameter.most}
    if parameter.default:
        schema["default"] = parameter.default
    if parameter.tool_help:
        schema["description"] = parameter.tool_help
    return schema


def _schema_of_kind(parameter: Parameter) -> dict[str, object]:
    match parameter.kind:
        case "switch":
            return {"type": "boolean"}
        case "number":
            return {"type": "integer"}
        case "text" | "content" | "time" | "id" | "file":
            return {"type": "string"}
        case "choice":
            return {"type": "string", "enum": list(parameter.choices)}
        case "ids" | "paths":
            return {"type": "array", "items": {"type": "string"}}
        case _:
            assert_never(parameter.kind)
