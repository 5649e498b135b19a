"""What rustc rejects."""

from graphd.languages.rust.rules.absence import UnlessGenerated
from graphd.languages.rust.rules.derives import DerivesHold
from graphd.languages.rust.rules.forms import CallsFit, FieldsGiven, FormsFit, VariantsCovered
from graphd.languages.rust.rules.generics import TypeArgumentsFit
from graphd.languages.rust.rules.privacy import FieldsVisible, ModulePrivacy, ReExportsReach
from graphd.languages.rust.rules.scopes import TraitsInScope
from graphd.languages.rust.rules.traits import (
    ImplsFit,
    StandardImplsComplete,
    SupertraitsImplemented,
    TemplateImplsComplete,
)
from graphd.strategies.rules import Rules

RULES = Rules(
    absence=UnlessGenerated(),
    uses=(
        CallsFit(),
        FormsFit(),
        FieldsGiven(),
        VariantsCovered(),
        ModulePrivacy(),
        FieldsVisible(),
        ReExportsReach(),
        DerivesHold(),
        TypeArgumentsFit(),
        TemplateImplsComplete(),
        TraitsInScope(),
    ),
    callbacks_fit_exactly=True,
    extensions=(ImplsFit(), StandardImplsComplete(), SupertraitsImplemented()),
)
