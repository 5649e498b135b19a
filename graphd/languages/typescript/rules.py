"""What tsc rejects."""

from graphd.strategies import rules

RULES = rules.Rules(
    absence=rules.UnlessSupplied(),
    uses=(rules.ArgumentsFit(), rules.ClassAccess(), rules.FieldsGiven(), rules.VariantsCovered()),
    classes=(rules.MembersImplemented(), rules.OverridesExist()),
)
