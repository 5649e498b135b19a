"""What Django's models and settings add to Python's semantics."""

from graphd.frameworks.django import settings
from graphd.frameworks.django.models.lookups import LOOKUPS
from graphd.frameworks.django.models.members import DjangoMembers
from graphd.frameworks.django.models.rules import AnnotatedName, MissingSetting, StillAColumn, WithdrawnName
from graphd.graph.resolve.semantics import Additions

ADDITIONS = Additions(
    lookups=LOOKUPS,
    member_access=(DjangoMembers(),),
    absences=(MissingSetting(), AnnotatedName(), WithdrawnName()),
    use_rules=(StillAColumn(),),
    entry_points=(settings.entry_point,),
)
