"""The page in real Chromium. It needs that program and the `browser` extra."""

import shutil

import pytest

from tests.render.answers import changes, everything, impact, render, symbol

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")

MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield (started := driver.chromium.launch(executable_path=CHROMIUM))
        started.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens an answer's page from a file. An error, a dialog or a further request fails the test."""
    troubles, pages = [], []

    def open_page(answer, **settings):
        file = tmp_path / "page.html"
        file.write_text(render("detect_changes" if "broken" in answer else "explain_change_impact", answer, "html"))
        pages.append(page := browser.new_page(**settings))
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda trouble: troubles.append(trouble))
        page.on("request", lambda request: request.url == file.as_uri() or troubles.append(request))
        page.goto(file.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert troubles == []


def hub():
    """2,100 dependents in 50 folders. `deep7` calls `middle7`, which calls `near7`, which calls `fee`."""
    answer = impact(["a.py"], total=700) | {"truncated": False}
    for depth, (name, used) in enumerate([("near", None), ("middle", "near"), ("deep", "middle")], 1):
        answer["by_depth"][str(depth)] = [
            symbol(
                path := f"part{n % 50}/code.py",
                f"{name}{n}",
                via=f"{path}::{used}{n}" if used else "bank.py::fee",
                edge="calls",
                line=n + 1,
                in_tests=n % 50 == 0,
                text=f"return {used}{n}()" if used else "return fee()",
            )
            for n in range(700)
        ]
    return answer


def focused(page):
    return page.locator(":focus .title").inner_text()


def names(page):
    return page.locator(".node .title").all_inner_texts()


def test_a_hub_starts_folded_and_search_finds_what_is_folded_away(show):
    page = show(hub())
    assert len(names(page)) < 60 and page.locator(".column h3").all_inner_texts()[1] == "Direct 700"
    page.keyboard.press("/")
    page.keyboard.type("DEEP699")
    assert names(page) == ["fee", "near699", "middle699", "deep699"] and page.locator("svg path").count() == 3
    assert page.locator("#possible").is_hidden() and "1 found" in page.inner_text("#found")
    page.keyboard.press("Enter")
    assert page.locator("#trail .source").all_inner_texts() == [
        "return middle699()",
        "return near699()",
        "return fee()",
    ]
    assert page.locator("#trail .place").all_inner_texts() == [*["part49/code.py:700"] * 3, "bank.py:1"]
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")
    assert page.locator("#trail").is_hidden() and page.locator("#possible").is_visible()

    page.get_by_role("button", name="43 more folders").first.click()
    assert page.locator(".column").nth(1).locator(".folder").count() == 50
    page.get_by_label("Hide tests").check()
    assert page.locator(".column h3").all_inner_texts()[1] == "Direct 686 of 700"
    page.get_by_text("near1", exact=True).click()
    page.get_by_role("button", name="Show only this branch").click()
    assert names(page) == ["fee", "near1", "middle1", "deep1"]


def test_the_keyboard_walks_the_graph_and_copies_a_command(show):
    command = "pytest 'a.py::test_it[\t\N{NO-BREAK SPACE}]'"
    answer = hub() | {"tests": changes(["a.py"])["tests"], "test_count": 1, "commands": [command]}
    page = show(answer, permissions=["clipboard-read", "clipboard-write"])
    page.get_by_label("Hide tests").focus()
    walked = []
    for key in ("Tab", "ArrowRight", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
        walked.append(focused(page))
    assert walked == ["fee", "near1", "near51", "middle51", "deep51", "middle51", "middle51"]
    assert page.locator("#trail .name").all_inner_texts() == ["middle51", "near51", "fee"]
    for key in ("Escape", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.get_by_role("button", name="Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == command


def test_code_stays_text_in_the_dark_on_a_phone(show):
    page = show(everything(MARKUP + "x" * 150, 20), viewport={"width": 360, "height": 700}, color_scheme="dark")
    page.locator(".column").nth(1).locator(".node").first.click()
    assert MARKUP in page.inner_text("#trail") and MARKUP in page.inner_text("#broken")
    assert page.locator("img").count() == 0 and page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(15, 18, 23)"
    assert page.locator("#broken .row:visible").count() == 6
    page.locator("#broken").get_by_role("button", name="Show 14 more").click()
    assert page.locator("#broken .row:visible").count() == 20


def test_a_path_that_the_limit_has_cut_says_so(show):
    answer = hub()
    del answer["by_depth"]["1"][1:]
    page = show(answer)
    page.get_by_text("middle1", exact=True).click()
    assert "goes on through near1" in page.inner_text("#trail") and "699 cut" in page.inner_text("#graph")


def test_the_lists_can_be_read_without_scripts(show):
    page = show(everything("fee", 20), java_script_enabled=False)
    assert page.locator("#broken .row:visible").count() == 20 and "needs JavaScript" in page.inner_text("#graph")
