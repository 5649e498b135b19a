"""Installs `graphd.vsix` in code-server, and uses it through Chromium as a person would. CI does not run this.

    python -m editors.vscode.try_in_code_server SCREENSHOT_FOLDER

It needs `code-server` and `chromium` on PATH, and graphd with its extras `test` and `browser`.
"""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from tests.editors.bakery import FILES, OVEN_RENAMED
from tests.project import Project, eventually

PATIENCE_MS = 90_000
PROGRAMS = Path(sys.executable).parent
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.colorTheme": "Default Dark Modern",
    "security.workspace.trust.startupPrompt": "never",
    "files.autoSave": "off",
    "chat.disableAIFeatures": True,
    "git.enabled": False,
    "terminal.integrated.gpuAcceleration": "off",  # so that its text is in the document
    "terminal.integrated.env.linux": {"PATH": f"{PROGRAMS}:{os.defpath}"},
}


class Bench:
    """Two checkouts in a workspace of three folders, and a home in which graphd is not installed."""

    def __init__(self, scratch: Path, shots: Path) -> None:
        self.home, self.shots = scratch / "home", shots
        self.bakery, self.mill = (Project(scratch / name, scratch / "state") for name in ("bakery", "mill"))
        for project in (self.bakery, self.mill):
            project.write(FILES | {"notes/todo.txt": "Sweep.\n"})
            project.git("init", "-q", "-b", "main")
            project.commit()
        self.workspace = scratch / "town.code-workspace"
        folders = [self.bakery.root, self.bakery.root / "notes", self.mill.root]
        self.workspace.write_text(json.dumps({"folders": [{"path": str(folder)} for folder in folders]}))
        settings = self.home / ".local/share/code-server/User/settings.json"
        settings.parent.mkdir(parents=True)
        settings.write_text(json.dumps(SETTINGS))

    def install_graphd(self) -> None:
        (self.home / ".local/bin").mkdir()
        (self.home / ".local/bin/graphd").symlink_to(PROGRAMS / "graphd")

    @contextmanager
    def code_server(self) -> Iterator[str]:
        program = shutil.which("code-server") or sys.exit("code-server is not on PATH")
        env = {name: value for name, value in self.bakery.env.items() if name.startswith(("GIT_", "GRAPHD_"))}
        env |= {"HOME": str(self.home), "PATH": f"{Path(program).parent}:{os.defpath}", "EXTENSIONS_GALLERY": "{}"}
        start = [program, "--extensions-dir", self.home / "extensions"]
        subprocess.run([*start, "--install-extension", Path(__file__).with_name("graphd.vsix")], env=env, check=True)
        with socket.create_server(("127.0.0.1", 0)) as spare:
            host, port = spare.getsockname()
        flags = ["--auth=none", f"--bind-addr={host}:{port}", "--disable-telemetry", "--disable-update-check"]
        server = subprocess.Popen([*start, *flags], env=env, start_new_session=True, stdout=subprocess.DEVNULL)

        def listens() -> bool:
            with socket.socket() as probe:
                return probe.connect_ex((host, port)) == 0

        try:
            eventually(listens)
            yield f"http://{host}:{port}/?workspace={self.workspace}"
        finally:
            os.killpg(server.pid, signal.SIGTERM)
            server.wait()
            for project in (self.bakery, self.mill):
                project.run("stop")


def choose(page: Page, typed: str, row: str) -> None:
    """From the command palette, or from the files if `typed` has no `>`."""
    page.locator(".statusbar").click(position={"x": 700, "y": 10})  # keys do not leave a webview at once
    page.keyboard.press("F1")
    page.locator(".quick-input-box input").fill(typed)
    page.locator(".quick-input-list .monaco-list-row", has_text=row).first.click()


def command(page: Page, title: str) -> None:
    choose(page, f">{title}", title)


def status(page: Page):
    return page.locator('[id="graphd.graphd.status"]')


def webview(page: Page):
    return page.frame_locator("iframe.webview").last.frame_locator("#active-frame")


def nothing_runs_until_the_workspace_is_trusted(page: Page, bench: Bench) -> None:
    page.locator(".statusbar").get_by_text("Restricted Mode").click()
    trust = page.locator(".workspace-trust-editor").get_by_role("button", name=re.compile("^Trust")).first
    expect(trust).to_be_visible()
    page.wait_for_timeout(3000)
    expect(status(page)).to_have_count(0)
    trust.click()
    expect(status(page)).to_be_visible()
    page.locator(".monaco-modal-editor-block .codicon-close").first.click()


def a_missing_program_is_explained(page: Page, bench: Bench) -> None:
    expect(status(page)).to_contain_text("not installed")
    status(page).click()
    expect(webview(page).locator("body")).to_contain_text("belongs to another project")
    bench.install_graphd()
    command(page, "View: Close All Editors")
    command(page, "Notifications: Clear All Notifications")
    command(page, "graphd: Restart")
    expect(status(page)).to_contain_text("graphd: fresh")


def an_unsaved_rename_breaks_uses_in_closed_files(page: Page, bench: Bench) -> None:
    choose(page, "bakery/oven.py", "oven.py")
    expect(page.locator(".codelens-decoration").first).to_contain_text("2 dependents, 1 test")
    page.locator(".view-line").first.get_by_text("heat").dblclick()
    page.keyboard.insert_text("fire")
    expect(status(page)).to_contain_text("3 broken, fresh")
    command(page, "View: Focus Problems")
    expect(page.locator(".markers-panel")).to_contain_text("bread.py")
    expect(page.locator(".markers-panel").get_by_text("`heat` is now called `fire`.")).to_have_count(3)


def the_page_opens_in_a_panel_and_leads_to_the_code(page: Page, bench: Bench) -> None:
    command(page, "Explorer: Focus on Tests to Run View")
    expect(page.get_by_role("treeitem", name="test_loaf")).to_have_count(1)
    status(page).click()
    page.get_by_text("Show the impact of your changes").click()
    expect(webview(page).locator("h1")).to_contain_text("3 broken uses")
    page.screenshot(path=bench.shots / "changes.png")
    webview(page).locator(".node", has_text="test_loaf").click()
    webview(page).locator("#trail").get_by_text("bread.py:6").click()
    expect(page.locator(".statusbar")).to_contain_text("Ln 6, Col 1")
    command(page, "graphd: Show Impact of Symbol")
    expect(webview(page).locator(".subject")).to_contain_text("impact: loaf")


def the_tests_run_on_the_saved_files(page: Page, bench: Bench) -> None:
    choose(page, "bakery/oven.py", "oven.py")
    command(page, "graphd: Run Tests for Changes")
    expect(page.locator(".xterm-rows").first).to_contain_text("1 error")
    assert "def fire" in (bench.bakery.root / "oven.py").read_text()


def each_checkout_answers_for_itself(page: Page, bench: Bench) -> None:
    bench.bakery.commit()
    expect(status(page)).to_contain_text("graphd: fresh")
    bench.mill.write({"oven.py": OVEN_RENAMED})
    expect(status(page)).to_contain_text("2 broken, fresh")
    command(page, "View: Close All Editors")
    choose(page, "mill/oven.py", "oven.py")
    page.locator(".codelens-decoration a").first.click()
    expect(webview(page).locator("#graph")).to_contain_text("Oven.bake")
    bench.workspace.write_text(json.dumps({"folders": [{"path": str(bench.bakery.root)}]}))
    expect(status(page)).to_contain_text("graphd: fresh")


def a_lag_and_a_stopped_daemon_are_shown(page: Page, bench: Bench) -> None:
    bench.bakery.run("pause")
    bench.bakery.write({"till.py": "def ring():\n    return 2\n"})
    expect(status(page)).to_contain_text("pending")
    bench.bakery.run("stop")
    expect(status(page)).to_contain_text("no answer")


STEPS = (
    nothing_runs_until_the_workspace_is_trusted,
    a_missing_program_is_explained,
    an_unsaved_rename_breaks_uses_in_closed_files,
    the_page_opens_in_a_panel_and_leads_to_the_code,
    the_tests_run_on_the_saved_files,
    each_checkout_answers_for_itself,
    a_lag_and_a_stopped_daemon_are_shown,
)


def main(shots: Path) -> None:
    shots.mkdir(parents=True, exist_ok=True)
    expect.set_options(timeout=PATIENCE_MS)
    with ExitStack() as stack:
        bench = Bench(Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))), shots)
        url = stack.enter_context(bench.code_server())
        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )
        page = browser.new_page(viewport={"width": 1600, "height": 950})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(url)
        for step in STEPS:
            try:
                step(page, bench)
            finally:
                page.screenshot(path=shots / f"{step.__name__}.png")
            print("ok:", step.__name__.replace("_", " "), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else sys.exit(__doc__))
