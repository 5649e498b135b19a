"""graphd: what a change affects, from a code graph that is fresh or says that it is not."""

__version__ = "0.1.0"
