"""What javac rejects."""

from graphd.languages.java.rules import absence, access, calls, classes, kotlin, platform, types
from graphd.strategies import rules

_USES = (
    calls.CallsFit(),
    calls.ReferencesFit(),
    access.NamesUsable(),
    types.TypeArgumentsCounted(),
    types.StillFunctional(),
    types.SubclassesCovered(),
    rules.VariantsCovered(),
    rules.FieldsGiven(),
)
_CLASSES = (
    classes.MethodsImplemented(),
    classes.OverridesExist(),
    classes.OverridesFit(),
    classes.BasesOpen(),
    platform.PlatformMethodsImplemented(),
)

RULES = rules.Rules(
    absence=absence.UnlessNewlySupplied(),
    uses=(*map(kotlin.unless_kotlins, _USES), kotlin.KotlinCalled()),
    demands=kotlin.DemandsMetInJava(),
    classes=tuple(map(kotlin.UnsureOfKotlins, _CLASSES)),
)
