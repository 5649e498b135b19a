"""What tsc rejects and, in JavaScript, what fails when it runs."""

from graphd.languages.typescript.conventions import DEFAULT
from graphd.languages.typescript.rules.absence import Undeclared
from graphd.languages.typescript.rules.calls import CallsFit
from graphd.languages.typescript.rules.classes import KeepsToBases
from graphd.languages.typescript.rules.erasure import NotErased
from graphd.languages.typescript.rules.generics import TypeArgumentsFit
from graphd.languages.typescript.rules.leniency import is_unchecked
from graphd.languages.typescript.rules.literals import PropertiesGiven
from graphd.languages.typescript.rules.properties import PropertyExists, PropertyWritable
from graphd.languages.typescript.rules.switches import CasesCover
from graphd.languages.typescript.rules.texts import TextAllowed
from graphd.strategies import rules

RULES = rules.Rules(
    absence=Undeclared(fallback_member=DEFAULT),
    uses=(
        CallsFit(),
        NotErased(),
        rules.ClassAccess(),
        PropertyExists(),
        PropertyWritable(),
        PropertiesGiven(),
        CasesCover(),
        TextAllowed(),
        TypeArgumentsFit(),
    ),
    classes=(KeepsToBases(),),
    is_unchecked=is_unchecked,
)
