import random
import re

from markdown_it import MarkdownIt

from graphd.render.words import printable
from tests.render.answers import LAGGING, changes, everything, odd_text, render


def report(answer):
    return render("detect_changes", answer, "markdown")


def test_the_report_has_each_part_in_order():
    text = report(changes(["a.py"]))
    assert text.startswith("relations: fresh (0 files)\n")
    assert re.findall("^#+ (.*)", text, re.MULTILINE) == [
        "Change risk: HIGH",
        "Broken uses (1)",
        "Changed symbols (1)",
        "Tests to run (1)",
        "Changed symbols that no test reaches (1)",
        "Dependents",
    ]


def test_a_lagging_report_says_so_at_the_top():
    top = report(changes(["a.py"], label=LAGGING)).partition("## Change risk")[0]
    assert top.startswith("relations: failed (1 files)\n") and "max_file_bytes" in top


def test_a_huge_change_fits_a_comment_and_a_readable_diagram():
    text = report(changes([f"{'long/' * 90}{number}.py" for number in range(500)], total=9000))
    assert len(text) < 65_536 and "and 8,980 more" in text
    assert 1 < len(re.findall(r"^  n\d+\[", text, re.MULTILINE)) <= 20


def test_names_stay_text():
    generator = random.Random(2)
    parser = MarkdownIt()
    plain = [token.type for token in parser.parse(report(changes(["a.py"])))]
    for _ in range(200):
        path, name = odd_text(generator), odd_text(generator)
        tokens = parser.parse(report(changes([path], name=name) | {"risk_reason": f"{name} <b>has</b> *users*"}))
        spans = [child for token in tokens for child in token.children or ()]
        assert [token.type for token in tokens] == plain
        assert {span.type for span in spans} == {"text", "code_inline"}
        assert printable(f"{path}::test_it") in [span.content for span in spans]
        [diagram] = [token.content for token in tokens if token.type == "fence"]
        for node in re.findall(r"^  n\d+\[.*", diagram, re.MULTILINE):
            assert re.fullmatch(r'  n\d+\["([^\W_]|[/…]|#\d+;|<br>)*"\](:::\w+)?', node)


def test_a_report_of_everything_fits_a_comment():
    text = report(everything("`" * 500, 60))
    assert len(text) < 65_536
    assert {"Suspects", "Mentions", "Exposed", "Files"} <= set(re.findall(r"^### (\w+)", text, re.MULTILINE))


def test_lines_of_source_stay_text():
    generator, parser = random.Random(3), MarkdownIt()
    plain = [token.type for token in parser.parse(report(everything("a", 1)))]
    for _ in range(200):
        tokens = parser.parse(report(everything(odd_text(generator), 1)))
        assert [token.type for token in tokens] == plain
        assert {child.type for token in tokens for child in token.children or ()} == {"text", "code_inline"}


def test_a_comma_stays_outside_the_name_before_it():
    answer = changes(["a.py"])
    answer["tests"][0]["reason"] = "calls Till.ring, which calls fee"
    assert "calls `Till.ring`, which" in report(answer)
