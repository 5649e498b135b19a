"""The calls that reach a method or a constant by its name, or that run a block on another `self`."""

import re
from dataclasses import replace
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import FILE
from graphd.languages import kit
from graphd.languages.ruby import vocabulary as v
from graphd.languages.ruby.calls import usage_of
from graphd.languages.ruby.state import PROBE, CallSite, Context, by_name, call_method, literal

_PREFIX: Final = re.compile(r"\b(\w+(?:_|::))#\{")
_SUFFIX: Final = re.compile(r"\}(_\w+[?!=]?)")


def _send(context: Context, site: CallSite) -> None:
    if not site.arguments:
        return
    node, name = site.arguments[0], literal(context, site.arguments[0])
    if not name:
        _note_computed(context, site, node, v.ANY_METHOD)
    elif name.isidentifier() or (name[:-1].isidentifier() and name[-1] in "?!"):
        usage = usage_of(context, site.arguments[1:])
        if site.name.startswith("try"):
            usage = kit.Usage("calls", "probe", usage.shape)
        elif site.name == "method":
            usage = kit.READ
        result = call_method(context, site.value, name, site.scope, node, usage)
        site.arguments, site.result = site.arguments[1:], None if site.name == "method" else result


def _test_for(context: Context, site: CallSite) -> None:
    if site.arguments and (name := literal(context, site.arguments[0])):
        context.state.probed.add(name)
        if site.name == "respond_to?" and name.rstrip("?!").isidentifier():
            call_method(context, site.value, name, site.scope, site.arguments.pop(0), PROBE)


def _const_get(context: Context, site: CallSite) -> None:
    node = site.arguments[0] if site.arguments else site.receiver if "constantize" in site.name else site.node
    if node is not None and literal(context, node) is None:
        _note_computed(context, site, node, v.ANY_CONSTANT)


def _note_computed(context: Context, site: CallSite, name: Node, anything: str) -> None:
    """Quote what is written of a name that is put together. If nothing is, quote whose member it is."""
    text, owner = context.text(name), site.scope.frame.owner
    if pieces := [*_PREFIX.findall(text), *_SUFFIX.findall(text)]:
        context.facts.quoted.update(pieces)
    elif site.receiver is None or context.text(site.receiver) == "self.class":
        context.facts.quoted.update([context.facts[owner].name + anything] if owner != FILE else [])
    elif site.receiver.type in ("constant", "scope_resolution"):
        context.facts.quoted.add(context.text(site.receiver).rpartition("::")[2] + anything)


def _instance_eval(context: Context, site: CallSite) -> None:
    site.block_frame = replace(site.scope.frame, itself=site.value, may_fail=True)


def _expects_an_error(context: Context, site: CallSite) -> None:
    if site.block is not None:
        site.block_frame = (
            replace(site.scope.frame, may_fail=True) if _names_a_misuse(context, site) else site.scope.frame
        )


def _names_a_misuse(context: Context, site: CallSite) -> bool:
    statement = site.node.parent if site.name != "assert_raises" and site.node.parent else site.node
    return any(context.spells(statement, error) for error in (b"ArgumentError", b"NoMethodError", b"NameError"))


READING: Final = by_name(
    {
        "send __send__ public_send try try! method": _send,
        "respond_to? method_defined? const_defined? private_method_defined?": _test_for,
        "const_get constants constantize safe_constantize": _const_get,
        "instance_eval instance_exec": _instance_eval,
        "assert_raises assert_raise expect": _expects_an_error,
    }
)
