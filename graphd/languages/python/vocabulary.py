"""Names that the extractor and the resolver agree on."""

from typing import Final

CONSTRUCTORS: Final = ("__init__", "__new__", "__post_init__")
