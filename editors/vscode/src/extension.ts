// Wires the parts to VS Code. The manifest keeps all of this from running in a workspace that is not trusted.

import * as vscode from "vscode";
import type { Checkout } from "./checkout";
import { Checkouts } from "./checkouts";
import { PagePanel } from "./pagePanel";
import { showStatus } from "./statusBar";
import { runTests, TestsView } from "./testsView";

const MENU = [
  { label: "$(type-hierarchy-sub) Show the impact of your changes", command: "graphd.showChanges" },
  { label: "$(error) Show broken uses", command: "workbench.actions.view.problems" },
  { label: "$(beaker) Show tests to run", command: "graphd.tests.focus" },
  { label: "$(run-all) Run those tests", command: "graphd.runTests" },
  { label: "$(output) Show the log", command: "graphd.showLog" },
  { label: "$(debug-restart) Restart", command: "graphd.restart" },
];

let checkouts: Checkouts;

export function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("graphd", { log: true });
  checkouts = new Checkouts(log);
  const statusItem = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  statusItem.name = "graphd";
  const page = new PagePanel(checkouts);
  const testsView = new TestsView(checkouts);
  let lastAdvice = "";

  function onChange(checkout?: Checkout): void {
    showStatus(statusItem, checkouts.all);
    if (checkout?.status.state !== "checking") testsView.changes.fire();
    if (checkout) page.noteChange(checkout);
    if (checkout?.status.state === "missing" && checkout.status.detail !== lastAdvice) {
      void adviseInstall((lastAdvice = checkout.status.detail));
    }
  }

  const inCheckout = (act: (checkout: Checkout) => Promise<void>) => async () => {
    const checkout = await checkouts.choose();
    if (checkout) await act(checkout);
  };
  const commands = {
    showMenu,
    showChanges: inCheckout((checkout) => page.show(checkout, { ids: null })),
    showImpact: (id: string, folder: string) => page.show(checkoutOf(vscode.Uri.parse(folder)), { ids: [id] }),
    showImpactHere: () => showImpactHere(page),
    refreshPage: () => page.refresh(),
    runTests: inCheckout((checkout) => runTests(checkout, context.storageUri ?? context.globalStorageUri)),
    restart: () => checkouts.restart(),
    showLog: () => log.show(),
    explainInstall: () =>
      vscode.commands.executeCommand("markdown.showPreview", vscode.Uri.joinPath(context.extensionUri, "install.md")),
  };
  context.subscriptions.push(
    log,
    statusItem,
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`graphd.${name}`, run)),
    vscode.window.registerTreeDataProvider("graphd.tests", testsView),
    checkouts.onDidChange(onChange),
    vscode.workspace.onDidChangeWorkspaceFolders(() => checkouts.follow()),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("graphd") && checkouts.restart()),
  );
  return checkouts.follow();
}

export function deactivate(): Promise<void> {
  return checkouts.stop();
}

function checkoutOf(file: vscode.Uri): Checkout {
  const checkout = checkouts.of(file);
  if (!checkout) throw new Error(`graphd serves no folder that holds ${file.fsPath}.`);
  return checkout;
}

async function showImpactHere(page: PagePanel): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error("Put the cursor on a symbol first.");
  const { uri } = editor.document;
  const { line, character } = editor.selection.active;
  await page.show(checkoutOf(uri), { textDocument: { uri: uri.toString() }, position: { line, character } });
}

async function showMenu(): Promise<void> {
  const chosen = await vscode.window.showQuickPick(MENU, { title: "graphd" });
  if (chosen) await vscode.commands.executeCommand(chosen.command);
}

async function adviseInstall(why: string): Promise<void> {
  if (await vscode.window.showWarningMessage(why, "How to Install")) {
    await vscode.commands.executeCommand("graphd.explainInstall");
  }
}
