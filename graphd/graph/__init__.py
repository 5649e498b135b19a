"""The index and name resolution. No I/O, no clock, and no language by name."""

from graphd.graph.graph import Graph
from graphd.graph.live import LiveGraph

__all__ = ["Graph", "LiveGraph"]
