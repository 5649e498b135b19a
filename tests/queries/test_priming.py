"""What is resolved before anyone asks."""

from graphd.queries.priming import common_keys
from tests.graphs import ask, graph_of


def test_a_special_method_is_resolved_ahead_only_if_it_is_declared_and_its_operation_is_common():
    users = {f"user{number}.py": "from bag import BAG\nBAG[0]\nlen(BAG)\n" for number in range(8)}
    bag = "class Bag:\n    def __getitem__(self, key): ...\n    def __neg__(self): ...\nBAG = Bag()\n-BAG\n"
    names = [key.name for key in ask(graph_of({**users, "bag.py": bag}), common_keys)]
    assert [name for name in names if name.startswith("__")] == ["__getitem__"]
