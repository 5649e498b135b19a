"""The builds that graphd.toml declares. `ensure`, which runs their commands, is left for the command line to import."""

from graphd.workspace.builds.check import check_builds

__all__ = ["check_builds"]
