"""What Django's models and settings add to Python's semantics."""

from graphd.frameworks.django import settings
from graphd.frameworks.django.models.absence import AnnotatedName, MissingSetting, WithdrawnName
from graphd.frameworks.django.models.lookups import LOOKUPS
from graphd.frameworks.django.models.members import DjangoMembers
from graphd.graph.resolve.semantics import Additions

ADDITIONS = Additions(
    lookups=LOOKUPS,
    member_access=(DjangoMembers(),),
    absences=(MissingSetting(), AnnotatedName(), WithdrawnName()),
    entry_points=(settings.entry_point,),
)
