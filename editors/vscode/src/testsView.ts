// The tests for each checkout's working diff: a list in the Explorer, and a way to run them.

import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import type { Checkout } from "./checkout";
import type { Checkouts } from "./checkouts";
import { type Test, TESTS } from "./messages";
import { describe } from "./statusBar";

type Row = vscode.TreeItem & { checkout?: Checkout };

/** VS Code asks for the rows only while the view is on show. */
export class TestsView implements vscode.TreeDataProvider<Row> {
  readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changes.event;

  constructor(private readonly checkouts: Checkouts) {}

  getTreeItem(row: Row): Row {
    return row;
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    const { all } = this.checkouts;
    const checkout = parent?.checkout ?? (all.length === 1 ? all[0] : undefined);
    if (checkout) return rowsOf(checkout).catch((error: Error) => [noteRow(error.message, "warning")]);
    return all.map((one) => ({ label: one.name, collapsibleState: vscode.TreeItemCollapsibleState.Expanded, checkout: one }));
  }
}

async function rowsOf(checkout: Checkout): Promise<Row[]> {
  const { status } = checkout;
  if (["missing", "unavailable", "indexing"].includes(status.state)) return [noteRow(`graphd: ${describe(status)}`, "warning")];
  const { tests, total, notes } = await checkout.ask(TESTS, {});
  const rows = [...notes.map((note) => noteRow(note, "warning")), ...tests.map(testRow)];
  if (total > tests.length) rows.push(noteRow(`${total - tests.length} less likely tests are not listed or run.`, "info"));
  if (rows.length) return rows;
  return [noteRow(checkout.status.changedFiles ? "No test is known to reach the changes." : "No changes.", "info")];
}

function noteRow(text: string, icon: string): Row {
  return { label: text, iconPath: new vscode.ThemeIcon(icon) };
}

function testRow({ name, reason, uri, line }: Test): Row {
  const selection = new vscode.Range(line, 0, line, 0);
  return {
    label: name,
    description: reason,
    tooltip: `${name}: ${reason}`,
    iconPath: new vscode.ThemeIcon("beaker"),
    command: { title: "Open", command: "vscode.open", arguments: [vscode.Uri.parse(uri), { selection }] },
  };
}

/**
 * They run in the user's own shell, which has the project's tools on its PATH. The lines go through a file, since they
 * are written for `sh` and can be longer than a terminal takes.
 */
export async function runTests(checkout: Checkout, storage: vscode.Uri): Promise<void> {
  if (!(await vscode.workspace.saveAll())) throw new Error("The tests were not run, since a file could not be saved.");
  const { commands, notes } = await checkout.ask(TESTS, {});
  if (notes.length) void vscode.window.showWarningMessage(`graphd: ${notes.join(". ")}.`);
  if (!commands.length) {
    if (!notes.length) void vscode.window.showInformationMessage("graphd: no test is known to reach the changes.");
    return;
  }
  const script = path.join(storage.fsPath, `${checkout.name}-tests.sh`);
  await mkdir(storage.fsPath, { recursive: true });
  await writeFile(script, `${commands.join("\n")}\n`);
  const terminal = vscode.window.createTerminal({ name: "graphd tests", cwd: checkout.root, env: { GRAPHD_TESTS: script } });
  terminal.show();
  terminal.sendText('sh -ev "$GRAPHD_TESTS"');
}
