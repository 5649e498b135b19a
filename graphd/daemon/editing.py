"""The methods that concern one connection alone."""

from graphd.daemon.state import Session
from graphd.daemon.subscriptions import Subscription
from graphd.protocol.errors import GraphdError
from graphd.protocol.methods.control import Cancelled, OverlayPath, OverlayState, Subscribed


async def set_overlay(session: Session, path: str, text: str) -> OverlayState:
    if "\n" in path or "\r" in path:
        raise GraphdError("bad_request", "`path`: a file with a line break in its name cannot have an overlay; save it")
    try:
        data = text.encode(errors="surrogateescape")
    except UnicodeError:
        raise GraphdError("bad_request", "`text` is not valid Unicode; send it as UTF-8") from None
    receipt = await session.own_overlays().set(path, data)
    if receipt is None:
        return {"path": path, "state": "ignored"}
    answer = OverlayState(path=path, state=receipt.state.value)
    if receipt.failure:
        answer["error"] = receipt.failure.why
    return answer


async def drop_overlay(session: Session, path: str) -> OverlayPath:
    if session.overlays is not None:
        session.overlays.drop(path)
    return {"path": path}


async def subscribe(session: Session) -> Subscribed:
    if session.subscription is None:
        session.subscription = Subscription(session.daemon.indexer)
        session.cleanup.callback(session.subscription.close)
        session.tasks.start_soon(session.subscription.run, session.notify, lambda: session.backlog().generation)
    return {"generation": session.backlog().generation}


async def cancel(session: Session, number: int) -> Cancelled:
    if scope := session.queries.get(number):
        scope.cancel()
    return {"cancelled": scope is not None}
