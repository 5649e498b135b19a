"""Cached facts are reused only while the code that made them stands."""

import os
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
    if (name + ".").startswith(("graphd.facts.", "graphd.languages.kit.", f"graphd.languages.{sys.argv[1]}.")):
        print(module.__file__)
"""


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_the_key_covers_every_file_that_extraction_loads(language):
    command = [sys.executable, "-c", LIST_WHAT_EXTRACTION_LOADS, language.name]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert any("/kit/" in path for path in loaded)
    assert set(loaded) <= set(map(str, shaping_files(language)))


@pytest.mark.parametrize(
    ("manifest", "module", "distribution"),
    [
        ("Cargo.toml", "tomli", "tomli"),
        ("pyproject.toml", "tomli", "tomli"),
        ("tsconfig.json", "pyjson5", "pyjson5"),
        ("pnpm-workspace.yaml", "yaml", "PyYAML"),
    ],
)
def test_the_key_covers_the_version_of_a_manifests_parser(tmp_path, manifest, module, distribution):
    def key_with(version):
        site = tmp_path / version
        (site / f"{distribution}-{version}.dist-info").mkdir(parents=True)
        (site / module).mkdir()
        (site / module / "__init__.py").touch()
        script = f"from graphd.languages import reader_for; print(reader_for({manifest!r}).version)"
        return subprocess.check_output([sys.executable, "-c", script], env={**os.environ, "PYTHONPATH": str(site)})

    assert key_with("1.0") != key_with("2.0")
