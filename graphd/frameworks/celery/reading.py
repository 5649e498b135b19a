"""Celery: `task.delay(...)` and its like call the task's function."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import Lookup, Member, options_of
from graphd.facts.sites import CallShape
from graphd.languages.kit import Usage, child, field_parts, parts
from graphd.languages.python.arguments import by_keyword, by_position, strings_in
from graphd.languages.python.plugins import CallSite, Reading
from graphd.languages.python.relays import name_behind
from graphd.languages.python.state import Context
from graphd.languages.python.vocabulary import DECORATED

_ANY_ARGUMENTS: Final = CallShape(0, (), True, True)
_OPTIONS_THAT_PASS_ARGUMENTS: Final = frozenset({"base", "pydantic", "pass_context", "context"})


def _declare(context: Context, index: int, decorator: Node) -> None:
    """A task takes the arguments of its function, but for the first if it is bound."""
    function = context.facts[index]
    options = by_keyword(context, field_parts(decorator, "arguments"))
    if function.kind != "function" or not _is_celerys(context, decorator):
        return
    if context.text(options.get("bind")) == "True":
        function.detail.parameters = tuple(function.detail.parameters[1:])
    if len(function.detail.decorators) == 1 and _OPTIONS_THAT_PASS_ARGUMENTS.isdisjoint(options):
        function.detail.decorators = ()


def _is_celerys(context: Context, decorator: Node) -> bool:
    """Other libraries have a `task` too, and pass it arguments of their own. Celery's is a method of the app."""
    written = context.text(decorator).partition("(")[0]
    origin = context.state.origins.get(written.partition(".")[0], "")
    return "celery" in f"{origin} {written}".lower() or (written.endswith("app.task") and b"elery" in context.source)


def _call_task(context: Context, site: CallSite, shape: CallShape | None) -> None:
    if not isinstance(site.callee, Member) or not (options := options_of(site.callee.base)):
        return
    if name := name_behind(context, options[0]):
        task = child(site.function, "object") or site.function  # a local may hold `task.delay`
        node = child(task, "attribute") or task
        context.use(name, Lookup(DECORATED, site.callee.base, name), site.scope, node, Usage("calls", "call", shape))


def _with_its_arguments(context: Context, site: CallSite) -> None:
    _call_task(context, site, site.shape)


def _with_some_arguments(context: Context, site: CallSite) -> None:
    """A signature is partial: a chain, or whoever runs it, may pass more."""
    _call_task(context, site, site.shape and CallShape(site.shape.positional, site.shape.keywords, True, True))


def _with_packed_arguments(context: Context, site: CallSite) -> None:
    given = dict(zip(("args", "kwargs"), by_position(site.arguments), strict=False))
    given |= by_keyword(context, site.arguments)
    is_open = site.shape is None or site.shape.spreads or site.shape.spreads_keywords or site.name == "signature"
    _call_task(context, site, _ANY_ARGUMENTS if is_open else _unpacked(context, given.get("args"), given.get("kwargs")))


def _unpacked(context: Context, listed: Node | None, named: Node | None) -> CallShape:
    items = parts(listed) if listed is not None and listed.type in ("list", "tuple") else []
    count = len(by_position(items))
    spreads = count < len(items) or (listed is not None and listed.type not in ("list", "tuple", "none"))
    if named is None or named.type != "dictionary":
        return CallShape(count, (), spreads, named is not None and named.type != "none")
    keywords = tuple([context.text(key) for key in strings_in(named)])
    return CallShape(count, keywords, spreads, len(keywords) < len(parts(named)))


READING: Final = Reading(
    calls={
        **dict.fromkeys(("delay", "delay_on_commit", "si"), _with_its_arguments),
        "s": _with_some_arguments,
        **dict.fromkeys(("apply_async", "apply_async_on_commit", "apply", "signature"), _with_packed_arguments),
    },
    decorators=dict.fromkeys(("task", "shared_task"), _declare),
)
