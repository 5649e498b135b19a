"""The flags of a definition that is in one name space alone."""

from typing import Final

from graphd.facts.definitions import NOT_A_TYPE, NOT_A_VALUE, NOT_CALLABLE

ONLY_A_TYPE: Final = NOT_A_VALUE | NOT_CALLABLE
ONLY_A_VALUE: Final = NOT_A_TYPE | NOT_CALLABLE
ONLY_CALLABLE: Final = NOT_A_TYPE | NOT_A_VALUE
