"""Our own parsers, on seeded nonsense and on text that is made to be slow."""

import random
import re

import pytest

from graphd.frameworks import ROUTING
from graphd.frameworks.routing import matching, patterns
from graphd.frameworks.routing.patterns import literal_start, matcher
from graphd.graph.wires import HOLE
from graphd.languages import TEXT

ROUTE_PIECES = [*"{}[]()<>:*?/\\.|a-=+é", HOLE, "{a:", "<a(", "<a:", ":a(", "{{", "[[", "(?P<a>", "{a<", "{a}", ":a"]
TEMPLATE_PIECES = [
    *b"{{ }} {% %} {# #} | ( ) [ ] , = : . ' \" \\ - ~{ @{ } \xc3\xa9 is not as from".split(),
    *(b"url ", b"url_for(", b"static", b"load ", b"include ", b"filter ", b"raw", b"endraw", b"macro ", b"a", b"'a'"),
    *(b" th:action=", b" th:replace=", b"::", b"fetch(", b'"/', b"@include(", b"<x-", b"define ", b" ", b"\n", b"\xff"),
]


def any_regex(rng, depth=3):
    if not depth:
        return rng.choice(["a", "b", "/", ".", "[^/]", r"\w", "[a/]", "", "$", r"\b", "(?<!a)", "(?i:A)"])
    one, other = any_regex(rng, depth - 1), any_regex(rng, rng.randrange(depth))
    repeat = rng.choice(["*", "+", "?", "*?", "{2}", "{1,3}"])
    return rng.choice(
        [one + other, one + other, f"(?:{one}|{other})", f"({one}){repeat}", f"a{repeat}{one}", f"(?!{other}){one}"]
    )


def test_following_all_ways_at_once_agrees_with_backtracking(monkeypatch):
    monkeypatch.setattr(patterns, "_may_backtrack_long", lambda regex: True)
    rng, fitting = random.Random(0), 0
    for _ in range(400):
        regex = any_regex(rng)
        fits = matcher.__wrapped__(regex)
        for path in ("".join(rng.choices("ab/é", k=rng.randrange(5))) for _ in range(20)):
            assert bool(fits(path)) == bool(re.fullmatch(regex, path)), (regex, path)
            assert not fits(path) or path.startswith(literal_start(regex)), (regex, path)
            fitting += bool(fits(path))
    assert fitting > 500


@pytest.mark.parametrize(
    ("style", "route", "repeated"),
    [
        ("django regex", r"^/(?P<slug>(\w+-?)+)/end$", "a"),
        ("django regex", r"^/((((a*)*)*)*)*/end$", "a"),
        ("django regex", "/" + "a?" * 60 + "a" * 60 + "/end", "a"),
        ("express", "/*" * 12 + "/end", "a/"),
        ("flask", "/" + "<p>" * 12 + "/end", "a"),
        ("spring", f"/{HOLE}a" * 12 + "/end", "a/"),
    ],
)
def test_a_route_that_would_backtrack_for_years_is_matched(style, route, repeated):
    fits = matcher(ROUTING.styles[style].read(route).regex)
    start = f"/{repeated * 100}".rstrip("/")
    assert fits(f"{start}/end") and not fits(f"{start}/other")


@pytest.mark.filterwarnings("error")
def test_nonsense_is_a_route_and_a_url():
    rng = random.Random(0)
    for style in ROUTING.styles.values():
        for _ in range(60):
            text = "/" + "".join(rng.choices(ROUTE_PIECES, k=rng.randrange(8)))
            piece = style.read(text)
            if url := matching.parse(text):
                assert url.path.startswith("/")
                matcher(piece.regex)(url.path)


def test_a_route_of_any_length_is_refused_at_once():
    for style in ROUTING.styles.values():
        assert not matcher(style.read("/" + "[<a" * 50_000).regex)("/a")


def test_nonsense_is_a_template():
    rng, wired = random.Random(0), 0
    for _ in range(1500):
        inside = b"".join(rng.choices(TEMPLATE_PIECES, k=rng.randrange(14)))
        facts = TEXT.extract(rng.choice([b"{%% %b %%}", b"{{ a|%b }}", b"{%%%b"]) % inside)
        assert facts.text
        wired += bool(facts.wiring)
    assert wired > 300
