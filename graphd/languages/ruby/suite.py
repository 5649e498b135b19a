"""Which files hold tests, and the commands of RSpec, Minitest and Rails that run them."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import Final

from graphd.facts.language import Declared, Files, TestCase
from graphd.languages.paths import joined, nearest, relative
from graphd.languages.ruby import project
from graphd.languages.ruby.dependencies import GEMFILE, LOCK_FILE
from graphd.languages.ruby.vocabulary import COMPUTED, GROUP

_TEST_FILE: Final = re.compile(
    r"_(?:test|spec)\.rb\Z|(?:^|/)(?:tests?|spec)/(?:.*/)?(?:test|spec|tc)_(?!helper)[^/]*\.rb\Z"
)
_TEST_FOLDER: Final = re.compile(r"(?:^|/)(?:tests?|spec|features)/")
_PRODUCT_FOLDER: Final = re.compile(r"(?:^|/)(?:lib|app)/")
_SPECIAL: Final = re.compile(r"[\\^$.|?*+()\[\]{}/]")


def is_test_file(path: str) -> bool:
    return _TEST_FILE.search(path) is not None and is_test_code(path)


def is_test_code(path: str) -> bool:
    """`lib/rack/test/` is a library for tests, and `app/models/ab_test.rb` a model."""
    tests, product = _TEST_FOLDER.search(path), _PRODUCT_FOLDER.search(path)
    if product is not None:
        return tests is not None and tests.start() < product.start()
    return tests is not None or path.endswith(("_test.rb", "_spec.rb"))


def test_name(files: Files, test: Declared) -> str:
    """The file, and the option that picks the test from it. A test with a computed title runs with its group."""
    titled: Declared | None = test
    while titled is not None and titled.flags & COMPUTED:
        titled = titled.parent
    is_a_group = titled is not None and titled is not test and titled.flags & GROUP == GROUP
    if titled is None or not (titled is test or is_a_group):
        return shlex.join([test.path])
    title = titled.name.partition(" ")[2] if is_a_group else titled.name
    if _uses_rspec(files, test.path):
        return shlex.join([test.path, "-e", title])
    # Rails puts underscores in the place of a title's spaces.
    pattern = r"[\s_]+".join(_SPECIAL.sub(r"\\\g<0>", word) for word in title.split())
    return shlex.join([test.path, "-n", f"/{pattern}{'' if is_a_group else '[ _]*$'}/"])


def commands(files: Files, tests: Sequence[TestCase]) -> list[str]:
    """One line for each file: both runners apply a name to every file that they are given."""
    picked: dict[str, list[str]] = {}
    for test in tests:
        path, *option = shlex.split(test.run)
        picked.setdefault(path, []).append(option[1] if option else "")
    return [_command(files, path, list(dict.fromkeys(names)) if all(names) else []) for path, names in picked.items()]


def _command(files: Files, path: str, names: list[str]) -> str:
    top = _project_of(files, path)
    words, file = ["bundle", "exec"] if files.exists(joined(top, LOCK_FILE)) else [], relative(path, top)
    if _uses_rspec(files, path):
        words += ["rspec", file, *(word for name in names for word in ("-e", name))]
    else:
        is_rails = project.application_of(files, path) == top
        words = (
            ["bin/rails", "test"]
            if is_rails
            else [*words, "ruby", "-Ilib", "-Ispec" if file[:5] == "spec/" else "-Itest"]
        )
        words += [file, *(["-n", f"/{'|'.join(name[1:-1] for name in names)}/"] if names else [])]
    return f"(cd {shlex.quote(top)} && {shlex.join(words)})" if top else shlex.join(words)


def _project_of(files: Files, path: str) -> str:
    """The folder that holds `spec/` or `test/`, or else the Gemfile."""
    if (folder := _TEST_FOLDER.search(path)) is not None:
        return path[: folder.start()]
    return posixpath.dirname(nearest(files, posixpath.dirname(path), GEMFILE) or "")


def _uses_rspec(files: Files, path: str) -> bool:
    """Minitest has `describe` and `it` too, so a spec is RSpec's unless it or its helper requires Minitest."""
    own = files.notes(path)
    if own or not path.endswith("_spec.rb"):
        return bool(own == "rspec")
    helper = nearest(files, posixpath.dirname(path), "spec_helper.rb", "test_helper.rb")
    return helper is None or bool(files.notes(helper) != "minitest")
