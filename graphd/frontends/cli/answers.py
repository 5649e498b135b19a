"""Prints a method's answer in the format that was asked for."""

import os
import sys

from graphd.frontends.cli.output import write, write_data
from graphd.protocol.declarations import AnswerT, Method
from graphd.render.formats import render


def show(method: Method[AnswerT], answer: AnswerT, format: str) -> None:
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    text = render(method, answer, format, colour)
    if format == "text":
        write(text)
    else:
        write_data(text)
