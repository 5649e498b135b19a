"""What Python or its type checkers reject."""

from graphd.languages.python.rules.absence import UnlessDynamic
from graphd.languages.python.rules.calls import CallsFit, Concrete
from graphd.languages.python.rules.classes import HeirsComplete, OverridesFit, ProtocolKept, SlotsDeclared
from graphd.languages.python.rules.members import UsedAsDeclared, Writable
from graphd.strategies import rules

RULES = rules.Rules(
    absence=UnlessDynamic(),
    uses=(CallsFit(), Concrete(), UsedAsDeclared(), Writable(), rules.FieldsGiven(), rules.VariantsCovered()),
    classes=(HeirsComplete(), OverridesFit(), ProtocolKept(), SlotsDeclared(), rules.OverridesExist()),
)
