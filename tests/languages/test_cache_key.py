"""Cached facts are reused only while the code that made them stands."""

import subprocess
import sys

import pytest

from graphd.languages import LANGUAGES
from graphd.languages.reader import shaping_files

LIST_WHAT_EXTRACTION_LOADS = """
import sys
from graphd.languages import any_reader_named
any_reader_named(sys.argv[1] + ":source:").extract(b"x")
for name, module in sys.modules.items():
    if name.startswith(("graphd.facts", "graphd.languages.kit", "graphd.languages." + sys.argv[1])):
        print(module.__file__)
"""


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_the_key_covers_every_file_that_extraction_loads(language):
    command = [sys.executable, "-c", LIST_WHAT_EXTRACTION_LOADS, language.name]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert any("/kit/" in path for path in loaded)
    assert set(loaded) <= set(map(str, shaping_files(language)))
