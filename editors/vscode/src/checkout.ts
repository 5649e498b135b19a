// One checkout, with the language server that serves it.

import path from "node:path";
import * as vscode from "vscode";
import { LanguageClient, type RequestType, State } from "vscode-languageclient/node";
import { STATUS, type Status } from "./messages";
import { findProgram, ProgramMissing } from "./program";

/** Code and templates. Any other file counts as it is on disk, so that a huge open log costs nothing. */
const SYNCED_FILES =
  "**/*.{py,pyi,js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,astro,go,rs,java,kt,kts,cs,c,h,cc,cpp,cxx,hh,hpp,hxx,php,rb,rake," +
  "html,jinja,j2,tmpl}";

export class Checkout {
  readonly name: string;
  status: Status;
  private client?: LanguageClient;
  private readonly started: Promise<void>;

  constructor(
    readonly uri: vscode.Uri,
    private readonly settings: vscode.WorkspaceConfiguration,
    private readonly log: vscode.LogOutputChannel,
    private readonly onStatus: (checkout: Checkout) => void,
  ) {
    this.name = path.basename(uri.fsPath);
    this.status = { state: "checking", detail: "", root: uri.toString(), broken: 0, suspects: 0, changedFiles: 0 };
    this.started = this.start().catch((error: Error) => {
      log.error(`${this.name}: ${error.message}`);
      this.update({ state: error instanceof ProgramMissing ? "missing" : "unavailable", detail: error.message });
    });
  }

  /** The folder that the server's paths and commands start at. */
  get root(): vscode.Uri {
    return vscode.Uri.parse(this.status.root);
  }

  holds(file: vscode.Uri): boolean {
    return file.scheme === "file" && `${file.path}/`.startsWith(`${this.uri.path}/`);
  }

  async ask<Params, Result>(request: RequestType<Params, Result, void>, params: Params): Promise<Result> {
    await this.started;
    if (!this.client?.isRunning()) throw new Error(this.status.detail || "graphd is not running.");
    return this.client.sendRequest<Result>(request.method, params);
  }

  async stop(): Promise<void> {
    await this.started;
    if (this.client?.isRunning()) await this.client.dispose().catch((error: Error) => this.log.warn(error.message));
  }

  private async start(): Promise<void> {
    const command = await findProgram(this.settings.get("path", ""), this.uri.fsPath);
    const navigation = this.settings.get("navigation", false);
    this.client = new LanguageClient(
      "graphd",
      { command, args: ["lsp"] },
      {
        workspaceFolder: { uri: this.uri, name: this.name, index: 0 },
        documentSelector: [{ scheme: "file", pattern: { baseUri: this.uri.toString(), pattern: SYNCED_FILES } }],
        outputChannel: this.log,
        initializationOptions: {
          reports: true,
          codeLens: this.settings.get("codeLens", true),
          callHierarchy: navigation,
          definition: navigation,
          references: navigation,
          workspaceSymbols: navigation,
        },
        middleware: {
          // Every checkout's lenses run the one command, so each says whose it is.
          resolveCodeLens: async (lens, token, next) => {
            const resolved = await next(lens, token);
            resolved?.command?.arguments?.push(this.uri.toString());
            return resolved;
          },
        },
      },
    );
    this.client.onNotification(STATUS, (status) => this.update(status));
    this.client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) this.update({ state: "unavailable", detail: "The language server has stopped." });
    });
    await this.client.start();
  }

  private update(change: Partial<Status>): void {
    this.status = { ...this.status, ...change };
    this.onStatus(this);
  }
}
