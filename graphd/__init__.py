"""graphd: what a change affects, from a code graph that is fresh or says that it is not.

`Client` and `GraphdError` are the whole public Python API.
"""

__version__ = "0.1.0"
__all__ = ["Client", "GraphdError"]

TYPE_CHECKING = False  # importing `typing` for this would slow every command down
if TYPE_CHECKING:
    from graphd.client import Client
    from graphd.protocol.errors import GraphdError
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'graphd' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("graphd.client"), name)
