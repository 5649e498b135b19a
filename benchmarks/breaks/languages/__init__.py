"""For each language: the edits to make, and the checker that judges them."""

from benchmarks.breaks.languages.go import GO
from benchmarks.breaks.languages.java import JAVA
from benchmarks.breaks.languages.python import PYTHON
from benchmarks.breaks.languages.rust import RUST
from benchmarks.breaks.languages.typescript import TYPESCRIPT

LANGUAGES = {language.name: language for language in (PYTHON, TYPESCRIPT, GO, RUST, JAVA)}
