"""The machine that the daemon runs on, and so the one that its test commands are for. No facts may rest on it."""

import os
from typing import Final

SYSTEM: Final = os.uname().sysname.lower()
"""As in `linux` or `darwin`."""
PROCESSOR: Final = {"arm64": "aarch64", "amd64": "x86_64"}.get(os.uname().machine, os.uname().machine)
