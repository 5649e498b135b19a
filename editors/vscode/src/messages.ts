// What `graphd lsp` adds to LSP under its option `reports`.

import { NotificationType, RequestType, type TextDocumentPositionParams } from "vscode-languageclient/node";

export interface Status {
  /** `missing` is the extension's own: there is no program to ask. */
  state: "indexing" | "checking" | "fresh" | "pending" | "failed" | "unavailable" | "missing";
  detail: string;
  root: string;
  broken: number;
  suspects: number;
  changedFiles: number;
}

export interface Test {
  name: string;
  reason: string;
  uri: string;
  line: number;
}

export interface Tests {
  tests: Test[];
  total: number;
  commands: string[];
  notes: string[];
}

/** Without ids or a position, it is the working diff. */
export type Subject = { ids: string[] | null } | TextDocumentPositionParams;

export const STATUS = new NotificationType<Status>("graphd/status");
export const PAGE = new RequestType<Subject, { html: string; ids: string[] | null }, void>("graphd/page");
export const TESTS = new RequestType<object, Tests, void>("graphd/tests");
