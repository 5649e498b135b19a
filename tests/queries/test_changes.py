import pytest

from graphd.facts.diff import ChangedFile
from graphd.queries.changes import detect
from graphd.queries.page import Page
from tests.cases import split_files
from tests.graphs import ask, facts_of, graph_of, tier

FILES = split_files("""
--- bank/__init__.py
from bank.core import deposit
--- bank/core.py
import math

FEE = 1

def deposit(amount):
    return amount

def audit():
    return deposit(1)

class Base:
    def close(self): ...

class Account(Base):
    limit = 5

    def __init__(self, owner): ...

    def close(self):
        return 1

    def freeze(self): ...
--- teller.py
from bank import deposit
from bank.core import Account

def serve():
    deposit(2)

def leave(account: Account):
    account.close()
    account.freeze()

def join():
    Account("ada")
""")


def after(edits, **options):
    """The answer for the working tree, after {path: (old text, new text) or None}."""
    now = {path: edit and FILES[path].replace(*edit) for path, edit in edits.items()}
    assert all(text != FILES[path] for path, text in now.items())
    diff = [
        ChangedFile(path, "deleted" if text is None else "modified", before=facts_of(path, FILES[path]), on_disk=True)
        for path, text in now.items()
    ]
    return ask(graph_of({**FILES, **now}), detect, diff, Page(), **options)


def changed(answer):
    return {each["id"].partition("::")[2]: each["change"] for each in answer["changed_symbols"]}


def broken(answer):
    return [(each["id"], each["line"], each["reason"]) for each in answer["broken"]]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("return amount", "return -amount"), {"deposit": "modified"}),
        (("FEE = 1", "FEE = 2"), {"FEE": "modified"}),
        (("limit = 5", "limit = 6"), {"Account.limit": "modified"}),
        (("import math", "import cmath"), {"": "modified"}),
        (("    def freeze", "    def thaw(self): ...\n\n    def freeze"), {"Account.thaw": "added"}),
        (("    def freeze", "    @final\n    def freeze"), {"Account.freeze": "modified"}),
        (("FEE = 1\n", "\n\nFEE = 1\n\n\n"), {}),
    ],
)
def test_only_the_symbol_whose_own_text_differs_is_changed(edit, expected):
    assert changed(after({"bank/core.py": edit})) == expected


def test_a_half_finished_rename_names_the_uses_left_behind():
    answer = after({"bank/core.py": ("def deposit", "def pay_in")})
    assert changed(answer) == {"deposit": "deleted", "pay_in": "added"}
    assert tier(answer) == {"bank/core.py::audit", "teller.py::serve"}
    assert broken(answer) == [
        ("bank/__init__.py", 1, "deleted"),
        ("bank/core.py::audit", 9, "deleted"),
        ("teller.py", 1, "deleted"),
        ("teller.py::serve", 5, "deleted"),
    ]
    assert answer["risk"] == "HIGH"


def test_a_finished_rename_breaks_nothing():
    answer = after(dict.fromkeys(FILES, ("deposit", "pay_in")))
    assert broken(answer) == []


def test_a_deleted_override_changes_its_callers_and_breaks_none():
    answer = after({"bank/core.py": ("    def close(self):\n        return 1\n", "")})
    assert (tier(answer), broken(answer)) == ({"teller.py::leave"}, [])


def test_a_deleted_method_breaks_its_callers():
    assert broken(after({"bank/core.py": ("    def freeze(self): ...\n", "")})) == [("teller.py::leave", 9, "deleted")]


def test_a_dropped_re_export_breaks_those_who_import_it():
    answer = after({"bank/__init__.py": ("from bank.core import deposit", "")})
    assert broken(answer) == [("teller.py", 1, "hidden"), ("teller.py::serve", 5, "hidden")]
    assert tier(answer) == {"teller.py::serve"}


def test_a_deleted_file_breaks_every_use_of_it():
    answer = after({"bank/core.py": None})
    assert tier(answer) == {"teller.py::serve", "teller.py::leave", "teller.py::join"}
    assert answer["importers"] == ["bank/__init__.py", "teller.py"]


@pytest.mark.parametrize(
    ("edit", "callers"),
    [
        (("deposit(amount)", "deposit(amount, note)"), ["bank/core.py::audit", "teller.py::serve"]),
        (("deposit(amount)", "deposit(amount, note=None)"), []),
        (("(self, owner)", "(self)"), ["teller.py::join"]),
    ],
)
def test_a_new_signature_breaks_the_calls_that_no_longer_fit(edit, callers):
    answer = after({"bank/core.py": edit})
    assert [each["signature_changed"] for each in answer["changed_symbols"]] == [True]
    assert [(name, reason) for name, _, reason in broken(answer)] == [(each, "signature") for each in callers]


def test_changed_symbols_that_are_dead_or_untested_are_named_on_request():
    answer = after({"bank/core.py": ("deposit(1)", "deposit(3)")}, with_dead_code=True, with_tests=True)
    assert [each["id"] for each in answer["dead_code"]] == answer["untested"] == ["bank/core.py::audit"]


def test_an_absolute_path_is_no_library_stub():
    graph = graph_of({"a.py": "x = 1\n"})
    assert [graph.file(path) for path in ("/dist/main.mjs", "/python/no_such", "/python/builtins::int")] == [None] * 3
    assert graph.file("/python/builtins") is not None
