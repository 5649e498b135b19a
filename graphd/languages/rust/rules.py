"""What rustc rejects."""

from graphd.strategies import rules

RULES = rules.Rules(
    absence=rules.UnlessSupplied(),
    uses=(rules.ArgumentsFit(), rules.FieldsGiven(), rules.VariantsCovered()),
)
