"""FastAPI's `Depends`: a parameter whose default it is holds what the dependency gives."""

from typing import Final

from graphd.facts.expressions import Call, Expr, First, Unwrap, call_member
from graphd.languages.python.names import origin_of
from graphd.languages.python.plugins import CallSite, Reading
from graphd.languages.python.state import Context
from graphd.languages.python.values import awaited


def _depends(context: Context, site: CallSite) -> Expr:
    if not site.values or site.values[0] is None or not origin_of(context, site.function).startswith("fastapi"):
        return None
    result = Call(site.values[0], has_more=True)
    yielded = call_member(result, "__next__"), awaited(call_member(result, "__anext__"))
    return First((*yielded, Unwrap(result, "__result__")))


READING: Final = Reading(calls=dict.fromkeys(("Depends", "Security"), _depends))
