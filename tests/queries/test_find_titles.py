"""Finding tests by their titles, which may hold the characters that divide a query."""

import pytest

from graphd.queries.find import find_symbols
from tests.graphs import ask, graph_of

FILES = {
    "cart.ts": "export class Cart { total() {} }",
    "cart.test.ts": """
describe("Cart v1.2", () => {
  it("adds two items", () => {});
  it("rounds 0.5 up.", () => {});
  it("maps std::vec", () => {});
  it("Cart.total", () => {});
});
""",
}


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("adds two items", ["adds two items"]),
        ("adds items", ["adds two items"]),
        ("rounds 0.5 up.", ["rounds 0.5 up."]),
        ("0.5", ["rounds 0.5 up."]),
        ("Cart v1.2.rounds 0.5", ["rounds 0.5 up."]),
        ("cart.test.ts::Cart v1.2.rounds 0.5 up.", ["rounds 0.5 up."]),
        ("std::vec", ["maps std::vec"]),
        ("cart.test.ts::maps std::vec", ["maps std::vec"]),
        ("Cart.total", ["total", "Cart.total"]),
        ("other.ts::rounds 0.5", []),
        ("Till.rounds 0.5", []),
    ],
)
def test_a_title_is_found_whole_or_in_part(query, found):
    answer = ask(graph_of(FILES), find_symbols, query, 10)
    assert [symbol["name"] for symbol in answer["symbols"]] == found
    assert answer["total"] == len(found)
