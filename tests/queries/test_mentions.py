"""Names in strings and in files that are no code."""

import random

import pytest

from graphd.facts import words
from graphd.languages import text
from graphd.queries.columns import Lines
from tests.graphs import ask, graph_of, impact, publish

PRICE = "shop/money.py::price"
SHOP = {"shop/money.py": "def price(item): ...\n"}


def sites(files, symbol=PRICE, **page):
    groups = impact(graph_of(SHOP | files), symbol, **page)["mentions"]
    return [(site["file_path"], site["line"], site["kind"]) for group in groups for site in group["sites"]]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", '"""price"""\n# price\nx = f"{price}" + "a\\nprice"\n'),
        ("a.ts", "// price\nconst price = `${price}`\nconst y = `the price`\n"),
        ("a.go", 'package a // price\nvar price int\ntype T struct { A int `json:"price"` }\n'),
        ("a.rs", '/// price\nfn price() {}\n#[serde(default = "price")] struct A;\n'),
        ("A.java", '/** price */\nclass A { int price;\n@Named("price") int a; }\n'),
    ],
)
def test_of_code_only_the_strings_count(path, code):
    assert sites({path: code}) == [(path, 3, "string")]


def test_code_that_could_not_be_parsed_counts():
    assert sites({"a.go": "package a\n)) price )) ]]\n"}) == [("a.go", 2, "string")]


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("README", "docs"),
        ("docs/a.rst", "docs"),
        ("templates/mail.txt", "other"),
        ("Dockerfile", "other"),
        ("pyproject.toml", "other"),
        ("Report.scala", "other"),
    ],
)
def test_only_docs_leave_the_risk_at_none(path, kind):
    files = {path: "# one\nprice = 1\n"}
    assert sites(files) == [(path, 2, kind)]
    assert impact(graph_of(SHOP | files), PRICE)["risk"] == ("NONE" if kind == "docs" else "LOW")


def test_what_is_left_out():
    left_out = ["uv.lock", "package-lock.json", "go.sum", "de.po", "a.js.map", "a.min.css", "a.min.js"]
    assert not sites({**dict.fromkeys(left_out, "price"), "a.dat": b"\0price", "b.yaml": "prices price_list éprice"})


@pytest.mark.parametrize(
    "saved", ["a\nprice", "\ufeffa\r\nprice\r\n", "a\nprice".encode("utf-16"), b"\xe9\nprice \xff"]
)
def test_a_file_as_people_save_it(saved):
    assert sites({"a.cfg": saved}) == [("a.cfg", 2, "other")]


def test_a_path_comes_first_and_prose_last():
    files = {
        "a.md": "the price is right",
        "b.py": "x = 'the price is right'",
        "c.md": "call `price`",
        "d.html": "{{ item.price }}",
        "e.md": "See shop.money.price.",
        "f.cfg": "a = other.price\nb = shop.money:price",
    }
    assert [path for path, _, _ in sites(files)] == ["f.cfg", "e.md", "d.html", "f.cfg", "c.md", "b.py", "a.md"]


def test_a_flood_is_counted_in_full_and_hides_no_path():
    flood = {f"a{number}.py": "x = 'a price, b'" for number in range(200)}
    answer = impact(graph_of(SHOP | flood | {"z.yaml": "run: money.price"}), PRICE, limit=3)
    [group] = answer["mentions"]
    assert (group["file_count"], len(group["sites"]), group["sites"][0]["text"]) == (201, 3, "run: money.price")
    assert answer["truncated"]


def test_a_long_line_is_shown_near_the_name_and_a_secret_not_at_all():
    files = {"a.json": "x " * 5000 + "price " + "y " * 5000, ".env": "price=hunter2"}
    secret, long = (site["text"] for site in impact(graph_of(SHOP | files), PRICE)["mentions"][0]["sites"])
    assert secret == "price=…" and "price" in long and len(long) <= 160


def test_a_name_that_is_no_word():
    files = {"a.ts": "export const items$ = 1", "a.html": "{{ items$ }}", "b.html": "{{ items }}"}
    assert sites(files, "a.ts::items$") == [("a.html", 1, "other")]


def test_a_file_past_a_limit_is_a_problem():
    big = {"big.csv": "price," * (words.MAX_KEPT_TEXT_BYTES // 5), "shop/other.py": "def other(): ..."}
    graph = graph_of(SHOP | big)
    answer = impact(graph, PRICE)
    assert [problem["file_path"] for problem in answer["problems"]] == ["big.csv"] and answer["risk"] != "NONE"
    assert not impact(graph, "other")["problems"]
    answer = impact(publish(graph, {"huge.csv": text.TOO_LARGE}), "other")
    assert "too large" in answer["problems"][0]["error"] and answer["risk"] != "NONE"


def test_a_huge_file_neither_fails_nor_is_read(project):
    live = project(SHOP, start=False)
    for name, head in (("huge.csv", b"price,\n" * 2000), ("huge.dat", b"\0")):
        with (live.root / name).open("wb") as file:
            file.write(head)
            file.truncate(text.MAX_SEARCHED_BYTES * 4)
    answer = live.start().impact(PRICE)
    assert answer["complete"] and [problem["file_path"] for problem in answer["problems"]] == ["huge.csv"]


def test_a_manifest_that_cannot_be_read_is_named_by_the_answers_that_needed_it():
    files = {"tsconfig.json": "{", "a.ts": "export function tick() {}", "b.ts": "import { tick } from '@/a'"}
    graph = graph_of(SHOP | files)
    assert [problem["file_path"] for problem in impact(graph, "tick")["problems"]] == ["tsconfig.json"]
    assert not impact(graph, PRICE)["problems"]
    assert not impact(publish(graph, {"tsconfig.json": "{}"}), "tick")["problems"]


def test_the_index_finds_just_the_files_that_hold_a_word_as_they_come_and_go():
    rng, graph, held = random.Random(0), graph_of({}), {}
    vocabulary = [f"w{number}" for number in range(400)]
    for _ in range(300):
        path = f"{rng.randrange(40)}.cfg"
        held[path] = rng.sample(vocabulary, rng.choice([0, 1, 5, 50, 300]))
        publish(graph, {path: " ".join(held[path]) or None})
        word = rng.choice(vocabulary)
        assert set(ask(graph, lambda graph, word: graph.mentioning(word), word)) == {p for p in held if word in held[p]}


def test_a_line_is_found_as_splitting_would_find_it():
    rng = random.Random(0)
    lines = [b"x" * rng.choice([0, 5, 80, 5000]) + b"%d" % number for number in range(200)]
    text, expected = Lines(b"\n".join(lines)), [b"", *lines, b"", b""]
    assert [text.nth(number) for number in range(203)] == expected
    assert [text.nth(number) for number in reversed(range(203))] == expected[::-1]


def test_an_accessor_is_mentioned_by_its_property():
    graph = graph_of({"Owner.java": "class Owner { public String getFullName() { return null; } }\n"})
    getter = "Owner.java::Owner.getFullName"
    publish(graph, {"a.html": '<td id="fullName">\n'})
    assert impact(graph, getter)["risk"] == "NONE"
    answer = impact(publish(graph, {"a.html": '<td id="fullName">\n${owner.fullName}\n'}), getter)
    [group] = answer["mentions"]
    assert (group["file_count"], [site["line"] for site in group["sites"]]) == (1, [2])
    assert answer["risk"] != "NONE"


def test_a_link_name_is_a_mention_although_it_is_a_comment():
    assert sites({"a.go": "package a\n// price\n//go:linkname cost shop.price\n"}) == [("a.go", 3, "string")]


@pytest.mark.parametrize(
    ("folder", "page", "risk"),
    [
        ("docs", "<Demo />\n", "LOW"),
        ("docs", "<script setup>\nimport Shown from '../Demo.vue'\n</script>\n", "LOW"),
        ("docs", "Use `<Demo />`, the Demo:\n````md\n```\n<Demo />\n```\n````\n", "NONE"),
        ("notes", "<Demo />\n", "NONE"),
    ],
)
def test_markdown_that_a_site_compiles_uses_its_components(folder, page, risk):
    site = {"docs/.vitepress/config.ts": "export default {}\n", "docs/Demo.vue": "<template><b /></template>\n"}
    graph = graph_of(site | {f"{folder}/guide/page.md": page})
    assert impact(graph, "docs/Demo.vue::default")["risk"] == risk
