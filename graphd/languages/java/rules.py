"""What javac rejects."""

from graphd.strategies import rules

RULES = rules.Rules(
    absence=rules.UnlessSupplied(),
    uses=(rules.ArgumentsFit(), rules.VariantsCovered()),
    classes=(rules.MembersImplemented(), rules.OverridesExist()),
)
