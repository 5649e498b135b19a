"""Tests that are written as blocks: RSpec's, Minitest's and Rails'. A group is a class, as it is when it runs."""

from dataclasses import replace
from typing import Final

from graphd.facts.definitions import FIXTURE, PER_CLASS, TEST
from graphd.facts.expressions import FILE, Expr, InstanceOf, Lookup, Name, This
from graphd.facts.names import anchor
from graphd.languages import kit
from graphd.languages.ruby import vocabulary as v
from graphd.languages.ruby.classes import add_base
from graphd.languages.ruby.methods import read_as_method, read_block
from graphd.languages.ruby.state import CallSite, Context, by_name, define_member, literal, metadata, self_in, within
from graphd.languages.ruby.variables import read_constant, use_constant

_MAX_TITLE: Final = 200


def _is_in_a_suite(context: Context, site: CallSite) -> bool:
    """Names such as `context` and `before` mean other things elsewhere."""
    owner = context.facts[site.scope.frame.owner]
    is_a_suite = owner.flags & v.GROUP == v.GROUP or owner.name.endswith(("Test", "Spec", "TestCase", "Tests"))
    return site.is_in_a_class_body and (is_a_suite or owner.name.startswith("Test"))


def _title(context: Context, site: CallSite) -> tuple[str, int]:
    """With the flag COMPUTED if the runner will not know it by this text."""
    first = site.arguments[0] if site.arguments else None
    if (title := literal(context, first)) and "\n" not in title:
        return title, 0
    if first is not None and first.type in ("constant", "scope_resolution") and not context.spells(first, b" "):
        return context.text(first), v.COMPUTED if context.text(first).startswith("::") else 0
    text = " ".join(context.text(first or site.block).strip("\"'").split())[:_MAX_TITLE]
    return text if " " in text else f"example {text}", v.COMPUTED


def _group(context: Context, site: CallSite) -> None:
    frame, is_shared = site.scope.frame, site.name.startswith("shared")
    is_rspecs = context.text(site.receiver).removeprefix("::") == v.RSPEC
    may_start_one = site.receiver is None and frame.method is None and (is_shared or site.name == "describe")
    if site.block is None or not site.arguments or not (is_rspecs or may_start_one or _is_in_a_suite(context, site)):
        return
    if is_rspecs:
        context.facts.notes = "rspec"
    subject, described = site.arguments[0], frame.described
    title, flags = _title(context, site)
    flags |= v.GROUP | (v.SHARED_GROUP | v.MODULE if is_shared else 0)
    index = context.facts.define(title if is_shared else f"{site.name} {title}", "class", frame.owner, flags)
    context.facts.place(index, site.node, subject)
    context.facts[index].detail.decorators = metadata(context, site.arguments)
    if subject.type in ("constant", "scope_resolution"):
        value = read_constant(context, site.arguments.pop(0), site.scope.inside(index))
        if isinstance(value, Name | Lookup):
            described = value
            # No name leads to it: `subject` is an instance of the class unless the group says otherwise.
            context.facts.define("subject", "field", index, 0, InstanceOf(value))
    inner = replace(frame, itself=self_in(index, PER_CLASS), owner=index, side=0, visibility=0, may_fail=False)
    inner.described = None if is_shared else described
    read_block(context, site.block, within(site.scope, inner, index))
    site.arguments, site.block, site.is_a_use = site.arguments[is_shared and not flags & v.COMPUTED :], None, False


def _define(context: Context, site: CallSite, name: str, flags: int, is_a_method: bool = False) -> int:
    frame = site.scope.frame
    index = define_member(
        context, name, "method" if is_a_method else "function", frame.owner, flags, site.node, site.name_node
    )
    if site.block is not None:
        read_as_method(context, site.block, site.scope, index, replace(frame, itself=This(frame.owner), may_fail=False))
    if not is_a_method:
        context.facts[index].detail.value = None
    site.block, site.is_a_use = None, False
    return index


def _is_shared(context: Context, index: int) -> bool:
    while index != FILE and not context.facts[index].flags & v.SHARED_GROUP:
        index = context.facts[index].parent
    return index != FILE


def _example(context: Context, site: CallSite) -> None:
    """One in a shared group is only code of that group. The tests are the places that take it in."""
    frame = site.scope.frame
    is_rails = site.name == "test" and site.is_in_a_class_body and bool(site.arguments)
    if site.block is None or not (is_rails or _is_in_a_suite(context, site)):
        return
    if _is_shared(context, frame.owner):
        site.block_frame = replace(frame, itself=This(frame.owner), method=frame.owner)
    else:
        title, flags = _title(context, site)
        _define(context, site, title, TEST | flags | (v.COMPUTED if site.name == "its" else 0))


def _hook(context: Context, site: CallSite) -> None:
    frame = site.scope.frame
    if site.block is not None and _is_in_a_suite(context, site):
        if _is_shared(context, frame.owner):
            site.block_frame = replace(frame, itself=This(frame.owner), method=frame.owner)
        else:
            _define(context, site, f"{site.name} block", FIXTURE)


def _let(context: Context, site: CallSite) -> None:
    """It counts for every test of its group: code further out, or in a shared group, may read it."""
    if site.block is None or not _is_in_a_suite(context, site):
        return
    name = literal(context, site.arguments.pop(0)) if site.arguments else None
    index = _define(context, site, name or "subject", FIXTURE, is_a_method=True)
    if name and site.name.startswith("subject"):
        context.facts.define("subject", "field", site.scope.frame.owner, 0, context.facts[index].detail.value)


def _take_in_shared(context: Context, site: CallSite) -> None:
    title = literal(context, site.arguments[0]) if site.arguments else None
    if not (title and anchor(title) and _is_in_a_suite(context, site)):
        return
    node, scope, owner = site.arguments.pop(0), site.scope, site.scope.frame.owner
    target: Expr = Lookup(v.SHARED, This(owner), title)
    if site.name.startswith("include"):
        add_base(context, owner, v.INCLUDES, target)
        context.use(title, target, scope, node, kit.INHERIT)
    if not _is_shared(context, owner):
        flags = FIXTURE if site.name == "include_context" else TEST | v.COMPUTED
        scope = scope.inside(define_member(context, f"{site.name} {title}", "function", owner, flags, site.node, node))
    context.use(title, target, scope, node)
    site.block_frame, site.is_a_use = scope.frame, False


def _described_class(context: Context, site: CallSite) -> None:
    if site.receiver is None and (described := site.scope.frame.described) is not None:
        use_constant(context, described, site.scope, site.name_node)
        site.result, site.is_a_use = described, False


READING: Final = by_name(
    {
        "describe context feature xdescribe xcontext shared_examples shared_examples_for shared_context": _group,
        "it specify example scenario its xit test should": _example,
        "before after around background setup teardown": _hook,
        "let let! subject subject! let_it_be given given!": _let,
        "it_behaves_like it_should_behave_like include_examples include_context": _take_in_shared,
        "described_class": _described_class,
    }
)
