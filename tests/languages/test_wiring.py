"""What the cases are too small to show."""

from graphd.facts.wires import Route, Router, decode_wiring
from tests.graphs import facts_of


def test_a_router_is_still_known_after_hundreds_of_routes():
    routes = "".join(f'r.GET("/r{number}", serve)\n' for number in range(300))
    source = f'package a\nimport "github.com/gin-gonic/gin"\nfunc main() {{\nr := gin.New()\n{routes}}}'
    said = [wire.says for wire in decode_wiring(facts_of("main.go", source).wiring).wires]
    [router] = [one.place for one in said if isinstance(one, Router)]
    assert [one.router for one in said if isinstance(one, Route)] == [router] * 300
