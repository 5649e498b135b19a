"""What the benchmarks' commands share."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks.daemons import BenchmarkError
from graphd.client import GraphdError


def existing_folder(text: str) -> Path:
    """A type for argparse."""
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text)


def run_main(main: Callable[[], int | None]) -> None:
    """Exit with the status that `main` gives. An expected error is one line and no traceback."""
    try:
        sys.exit(main())
    except (BenchmarkError, GraphdError) as error:
        sys.exit(f"error: {error}")
