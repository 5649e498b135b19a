import pytest

from graphd.queries.dead_code import dead_code
from tests.graphs import ask, graph_of, impact, tier

TILL = "class Till\n  def on_sale = 1\nend\n"


def dead(files):
    return {record["id"].partition("::")[2] for record in ask(graph_of(files), dead_code, [], 100, [])["dead_code"]}


def test_what_nothing_names_is_dead_but_not_the_module_around_it():
    files = {"a.rb": "module Shop\n  class Till\n    def sum = 1\n    def tally = 1\n    private :tally\n  end\nend\n"}
    assert dead(files | {"main.rb": "Shop::Till.new.sum\n"}) == {"Shop.Till.tally"}


@pytest.mark.parametrize(
    "use",
    ["wire :on_sale", "build(on_sale: 1)", "thing.on_sale", 'thing.send("on_#{event}")', "items.each(&:on_sale)"],
)
def test_what_may_be_reached_is_neither_dead_nor_without_risk(use):
    files = {"till.rb": TILL, "main.rb": f"Till.new\n{use}\n"}
    assert dead(files) == set()
    assert impact(graph_of(files), "till.rb::Till.on_sale")["risk"] != "NONE"


@pytest.mark.parametrize(
    "files",
    [
        {"till.gemspec": "", "lib/till.rb": TILL},
        {"patch.rb": "module ActiveRecord\n  class Base\n    def touch = 1\n  end\nend\n"},
        {"cop.rb": "class Cop < Linter::Base\n  MSG = 1\n  private def check = 1\nend\n"},
    ],
)
def test_what_a_library_or_a_user_of_the_gem_may_use_is_not_dead(files):
    assert dead(files) == set()


def test_a_gem_is_used_by_its_constant_with_no_require():
    files = {
        "Gemfile": 'gem "activerecord"\ngem "faraday"\n',
        "a.rb": "def pull = Faraday.get(1)\ndef save = ActiveRecord::Base\ndef rest = 1 \n# Faraday\n",
    }
    assert set(tier(impact(graph_of(files), "package:faraday"), 1)) == {"a.rb::pull"}
    assert set(tier(impact(graph_of(files), "package:activerecord"), 1)) == {"a.rb::save"}
