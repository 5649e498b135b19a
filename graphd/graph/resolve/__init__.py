"""Name resolution and type evaluation, shared by every language.

Names, members and types rest on one another, yet each module here imports only those below it (pyproject.toml has the
order). The recursion goes back up in two places alone: through the table of `evaluation`, which `expressions` fills,
and through a language's strategies, whose interfaces are in `semantics`.
"""

import graphd.graph.resolve.expressions  # noqa: F401
