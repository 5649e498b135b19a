"""The index and name resolution. No I/O, no clock, and no language by name."""

from graphd.graph.graph import Graph

__all__ = ["Graph"]
