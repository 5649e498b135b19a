"""What commands print, and how they exit."""

import os
import sys

from graphd.render.words import printable

EXIT_OK, EXIT_FAILED, EXIT_REFUSED = 0, 1, 3  # argparse exits with 2


def write_data(text: str) -> None:
    """A pipe gets `text` exactly; a terminal gets no control character but newline and tab."""
    if sys.stdout.isatty():
        text = "\n".join("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))
    write(text)


def write(text: str) -> None:
    """A reader that has seen enough, such as `head`, does not change the command's exit status."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        discard_output()


def discard_output() -> None:
    """For a stdout that cannot be written to, or Python's own last flush fails aloud."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def complain(message: str) -> None:
    print(f"graphd: {printable(message)}", file=sys.stderr)
