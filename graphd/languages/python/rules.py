"""What Python or its type checkers reject."""

from graphd.strategies import rules

RULES = rules.Rules(
    absence=rules.UnlessSupplied(fallback_member="__getattr__", heirs_may_supply=True, runtime_names=frozenset()),
    uses=(rules.ArgumentsFit(),),
)
