"""The classes that are at fault now, and were not before the diff."""

from collections.abc import Iterator

from graphd.graph.resolve.rules import Flaw
from graphd.graph.resolve.semantics import semantics_of
from graphd.queries.breaks.doubts import Doubts
from graphd.queries.breaks.found import Break
from graphd.queries.breaks.versions import Versions


def broken_classes(versions: Versions, doubts: Doubts) -> Iterator[Break]:
    for symbol in doubts.classes:
        versions.now.checkpoint()
        for rule in () if symbol.file.is_library else semantics_of(symbol.file).rules.classes:
            flaws = list(rule.check(versions.now, symbol))
            earlier = versions.earlier(symbol) if flaws else None
            if earlier is None:  # a new class has no older version to show that the rule understands it
                continue
            known = set(map(_essence, rule.check(versions.before, earlier)))
            for flaw in flaws:
                if _essence(flaw) not in known and not _is_a_doubt_about_new_code(versions, flaw):
                    yield Break(flaw.fault, flaw.holder.owner, flaw.name, flaw.line, flaw.column, "inherits")


def broken_extensions(versions: Versions, doubts: Doubts) -> Iterator[Break]:
    """A type's extensions in one file have no names to tell them apart, so each is compared with them all."""
    for symbol in doubts.extensions:
        versions.now.checkpoint()
        for rule in semantics_of(symbol.file).rules.extensions:
            if not (flaws := list(rule.check(versions.now, symbol))):
                continue
            earlier = [body for body in versions.older_file(symbol.file).symbols if body.id == symbol.id]
            bodies = (body for body in earlier if body.kind == symbol.kind)
            known = {flaw.fault.detail for body in bodies for flaw in rule.check(versions.before, body)}
            for flaw in flaws:
                if flaw.fault.detail not in known:
                    yield Break(flaw.fault, flaw.holder.owner, flaw.name, flaw.line, flaw.column, "inherits")


def _is_a_doubt_about_new_code(versions: Versions, flaw: Flaw) -> bool:
    """A method that the diff wrote, and that overrides nothing that can be seen, was written for a library's base."""
    is_its_own_target = flaw.holder.kind == "method" and flaw.fault.target is flaw.holder
    return is_its_own_target and not flaw.fault.is_sure and not versions.has_same_text(flaw.holder.owner)


def _essence(flaw: Flaw) -> tuple[str, str, str]:
    """What stays the same when the code around a flaw moves."""
    return flaw.holder.dotted_name, flaw.fault.reason, flaw.fault.target.name
