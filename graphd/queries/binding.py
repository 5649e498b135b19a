"""Calls the function that a query's declaration names.

The function takes `graph`, and each declared parameter as a keyword. Three more keywords are prepared for it:

- `diff`, in place of the parameters that choose one. It is None if the query also takes `ids`, and was given them.
- `page`, if it asks for one, in place of `depth`, `limit`, `offset` and `summary_only`.
- `lags`, if it asks for them: the files that the graph is behind on.
"""

import inspect
from collections.abc import Sequence
from typing import Any, Generic

from graphd.facts.diff import ChangedFile
from graphd.freshness.scope import Lag
from graphd.graph import Graph
from graphd.protocol.declarations import FRESHNESS, Arguments, Query, QueryAnswerT
from graphd.protocol.parameters import DIFF, SCOPE, WALK
from graphd.protocol.signatures import argument_types, check_handler, load_function
from graphd.queries.page import Page


class BoundQuery(Generic[QueryAnswerT]):
    """Raises DeclarationError if the function does not fit the declaration."""

    def __init__(self, query: Query[QueryAnswerT]) -> None:
        self.query = query
        self._function = load_function(query, query.handler)
        asked_for = inspect.signature(self._function).parameters
        self._takes_diff = query.takes(SCOPE.name)
        self._takes_page = "page" in asked_for
        self._takes_lags = "lags" in asked_for

        prepared: dict[str, Any] = {"graph": Graph}
        replaced = [*FRESHNESS]
        if self._takes_diff:
            prepared["diff"] = Sequence[ChangedFile] | None if query.takes("ids") else Sequence[ChangedFile]
            replaced += DIFF
        if self._takes_page:
            prepared["page"] = Page
            replaced += WALK
        if self._takes_lags:
            prepared["lags"] = Sequence[Lag]
        replaced_names = {parameter.name for parameter in replaced}
        self._passed_on = [parameter for parameter in query.parameters if parameter.name not in replaced_names]
        check_handler(query, prepared | argument_types(self._passed_on))

    def reads_diff(self, given: Arguments) -> bool:
        return self._takes_diff and given.get("ids") is None

    def reads_lags(self, given: Arguments) -> bool:
        switch = self.query.lags_only_with
        return self._takes_lags and (switch is None or bool(given.get(switch)))

    def ask(
        self, graph: Graph, given: Arguments, diff: Sequence[ChangedFile] | None = None, lags: Sequence[Lag] = ()
    ) -> QueryAnswerT:
        """Parameters that are not `given` have their defaults."""
        values = {parameter.name: given.get(parameter.name, parameter.default) for parameter in self.query.parameters}
        keywords = {parameter.keyword or parameter.name: values[parameter.name] for parameter in self._passed_on}
        if self._takes_diff:
            keywords["diff"] = diff
        if self._takes_page:
            keywords["page"] = Page(**{part.name: values[part.name] for part in WALK if part.name in values})
        if self._takes_lags:
            keywords["lags"] = lags
        answer: QueryAnswerT = self._function(graph=graph, **keywords)
        return answer
