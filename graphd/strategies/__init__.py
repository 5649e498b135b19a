"""The shelf from which a language takes its answers to the questions in `graphd.graph.resolve.semantics`.

Each is named for what it does. Any language may use any of them, in any combination.
"""

from graphd.graph.resolve.semantics import Semantics, Vocabulary
from graphd.strategies.barrels import Barrels
from graphd.strategies.dispatch import CooperativeSuper, ThroughEmbeddedInterfaces, ThroughInterfaces, VirtualMethods
from graphd.strategies.extensions import Augmentations, OwnTypeExtensions
from graphd.strategies.first_fit import FirstFit
from graphd.strategies.member_access import Delegation, Descriptors, IndexSignatures
from graphd.strategies.member_order import Linearised, MixinsFirst, ShallowestFirst
from graphd.strategies.most_specific import MostSpecific
from graphd.strategies.names import ImplicitReceiver, IsolatedNamespaces, Lexical
from graphd.strategies.partial_classes import PartialClasses, Parts
from graphd.strategies.special_methods import SpecialMethods
from graphd.strategies.traits import Traits
from graphd.strategies.type_systems import DynamicTypes, ErasedTypes, StaticTypes
from graphd.strategies.unions import Copies, Intersections
from graphd.strategies.wildcards import EqualWildcards, LastWildcardWins, OverloadingWildcards

__all__ = [
    "Augmentations",
    "Barrels",
    "CooperativeSuper",
    "Copies",
    "Delegation",
    "Descriptors",
    "DynamicTypes",
    "EqualWildcards",
    "ErasedTypes",
    "FirstFit",
    "ImplicitReceiver",
    "IndexSignatures",
    "Intersections",
    "IsolatedNamespaces",
    "LastWildcardWins",
    "Lexical",
    "Linearised",
    "MixinsFirst",
    "MostSpecific",
    "OverloadingWildcards",
    "OwnTypeExtensions",
    "PartialClasses",
    "Parts",
    "Semantics",
    "ShallowestFirst",
    "SpecialMethods",
    "StaticTypes",
    "ThroughEmbeddedInterfaces",
    "ThroughInterfaces",
    "Traits",
    "VirtualMethods",
    "Vocabulary",
]
