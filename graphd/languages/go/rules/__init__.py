"""What the Go compiler rejects."""

from graphd.languages.go.rules.demands import DemandsMet
from graphd.languages.go.rules.uses import ArgumentsFitThisBuild, StructsFilled, UnlessPromoted
from graphd.strategies import rules

RULES = rules.Rules(
    absence=UnlessPromoted(),
    uses=(ArgumentsFitThisBuild(), StructsFilled()),
    demands=DemandsMet(),
    package_of=lambda file: file.notes["package"],
)
