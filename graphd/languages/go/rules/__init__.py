"""What the Go compiler rejects."""

from graphd.languages.go.rules.demands import DemandsMet
from graphd.languages.go.rules.kinds import KindsFit
from graphd.languages.go.rules.uses import ArgumentsFitThisBuild, DefinedInThisBuild, StructsFilled, UnlessPromoted
from graphd.strategies import rules

RULES = rules.Rules(
    absence=UnlessPromoted(),
    uses=(ArgumentsFitThisBuild(), DefinedInThisBuild(), KindsFit(), StructsFilled()),
    demands=DemandsMet(),
    package_of=lambda file: file.notes["package"],
)
