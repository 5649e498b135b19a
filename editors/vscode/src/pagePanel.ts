// Shows graphd's HTML page in one panel, and opens the places that are clicked in it.

import * as vscode from "vscode";
import type { Checkout } from "./checkout";
import type { Checkouts } from "./checkouts";
import { PAGE, type Subject } from "./messages";

export class PagePanel {
  private panel?: vscode.WebviewPanel;
  private shown?: { checkout: Checkout; ids: string[] | null; title: string };
  private requests = 0;

  constructor(private readonly checkouts: Checkouts) {}

  async show(checkout: Checkout, subject: Subject): Promise<void> {
    const request = ++this.requests;
    const progress = { location: vscode.ProgressLocation.Window, title: "graphd" };
    const { html, ids } = await vscode.window.withProgress(progress, () => checkout.ask(PAGE, subject));
    if (request !== this.requests) return;
    const title = ids ? `Impact of ${ids[0].split("::").at(-1)}` : `Changes in ${checkout.name}`;
    this.shown = { checkout, ids, title };
    this.panel ??= this.create();
    this.panel.title = title;
    this.panel.webview.html = html;
    this.panel.reveal();
  }

  /** The checkout is sought anew, since a restart replaces it. */
  async refresh(): Promise<void> {
    if (!this.shown) return;
    await this.show(this.checkouts.of(this.shown.checkout.uri) ?? this.shown.checkout, { ids: this.shown.ids });
  }

  /** The page says "fresh" of the moment when it was made, so its tab says when there has been news since. */
  noteChange(checkout: Checkout): void {
    if (this.panel && checkout.uri.path === this.shown?.checkout.uri.path) {
      this.panel.title = `${this.shown.title} (may be outdated)`;
    }
  }

  private create(): vscode.WebviewPanel {
    const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] };
    const panel = vscode.window.createWebviewPanel("graphd.page", "graphd", vscode.ViewColumn.Beside, options);
    panel.onDidDispose(() => (this.panel = undefined));
    panel.webview.onDidReceiveMessage(({ open }) => this.open(String(open)));
    return panel;
  }

  /** `place` is `path` or `path:line`. */
  private async open(place: string): Promise<void> {
    const [, file, line = "1"] = /^(.*?)(?::(\d+))?$/s.exec(place)!;
    if (!this.shown || file.split("/").includes("..")) return;
    const start = new vscode.Position(Math.max(Number(line) - 1, 0), 0);
    const options = { selection: new vscode.Range(start, start), viewColumn: vscode.ViewColumn.One };
    await vscode.commands.executeCommand("vscode.open", vscode.Uri.joinPath(this.shown.checkout.root, file), options);
  }
}
