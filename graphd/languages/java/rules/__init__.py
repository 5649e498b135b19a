"""What javac rejects."""

from graphd.languages.java.rules import absence, access, calls, classes, demands, platform, types
from graphd.strategies import rules

RULES = rules.Rules(
    absence=absence.UnlessNewlySupplied(),
    uses=(
        calls.CallsFit(),
        calls.ReferencesFit(),
        access.NamesUsable(),
        types.TypeArgumentsCounted(),
        types.StillFunctional(),
        types.SubclassesCovered(),
        rules.VariantsCovered(),
        rules.FieldsGiven(),
    ),
    demands=demands.DemandsMet(),
    classes=(
        classes.MethodsImplemented(),
        classes.OverridesExist(),
        classes.OverridesFit(),
        classes.BasesOpen(),
        platform.PlatformMethodsImplemented(),
    ),
)
