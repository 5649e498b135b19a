// Keeps one language server for each checkout in the workspace. Folders in the same checkout share one.

import { existsSync } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { Checkout } from "./checkout";

export class Checkouts {
  private readonly byFolder = new Map<string, Checkout>();
  private readonly changes = new vscode.EventEmitter<Checkout | undefined>();
  private turn = Promise.resolve();
  /** Fires with a checkout whose status has changed, or with none when checkouts come or go. */
  readonly onDidChange = this.changes.event;

  constructor(private readonly log: vscode.LogOutputChannel) {}

  get all(): Checkout[] {
    return [...this.byFolder.values()];
  }

  /** The innermost that holds the file. */
  of(file: vscode.Uri): Checkout | undefined {
    return this.all.filter((one) => one.holds(file)).sort((one, other) => other.uri.path.length - one.uri.path.length)[0];
  }

  /** The only one, or that of the active editor, or else the user's choice. */
  async choose(): Promise<Checkout | undefined> {
    if (!this.all.length) throw new Error("graphd needs an open folder for which graphd.enable is on.");
    const file = vscode.window.activeTextEditor?.document.uri;
    const evident = this.all.length === 1 ? this.all[0] : file && this.of(file);
    const items = this.all.map((checkout) => ({ label: checkout.name, description: checkout.uri.fsPath, checkout }));
    return evident ?? (await vscode.window.showQuickPick(items, { title: "Which checkout?" }))?.checkout;
  }

  follow(): Promise<void> {
    return this.inTurn(() => this.keepOnly(wantedCheckouts()));
  }

  restart(): Promise<void> {
    void this.stop();
    return this.follow();
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.keepOnly(new Map()));
  }

  /** Settings and folders can change again while servers stop. */
  private inTurn(step: () => Promise<void>): Promise<void> {
    return (this.turn = this.turn.then(step, step));
  }

  private async keepOnly(wanted: Map<string, vscode.WorkspaceConfiguration>): Promise<void> {
    const gone = [...this.byFolder].filter(([folder]) => !wanted.has(folder));
    for (const [folder] of gone) this.byFolder.delete(folder);
    for (const [folder, settings] of wanted) {
      if (this.byFolder.has(folder)) continue;
      this.byFolder.set(folder, new Checkout(vscode.Uri.file(folder), settings, this.log, (one) => this.changes.fire(one)));
    }
    this.changes.fire(undefined);
    await Promise.all(gone.map(([, checkout]) => checkout.stop()));
  }
}

/** Each with the settings of its first workspace folder. */
function wantedCheckouts(): Map<string, vscode.WorkspaceConfiguration> {
  const wanted = new Map<string, vscode.WorkspaceConfiguration>();
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const settings = vscode.workspace.getConfiguration("graphd", uri);
    if (uri.scheme !== "file" || !settings.get("enable")) continue;
    const top = gitTopLevel(uri.fsPath) ?? uri.fsPath;
    if (!wanted.has(top)) wanted.set(top, settings);
  }
  return wanted;
}

function gitTopLevel(folder: string): string | undefined {
  if (existsSync(path.join(folder, ".git"))) return folder;
  return folder === path.dirname(folder) ? undefined : gitTopLevel(path.dirname(folder));
}
