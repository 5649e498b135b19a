// One item for the whole workspace: what is broken, and how fresh that is. The least fresh checkout speaks for all.

import * as vscode from "vscode";
import type { Checkout } from "./checkout";
import type { Status } from "./messages";

/** From the worst to the best. */
const STATES: Record<Status["state"], { icon: string; word: string }> = {
  missing: { icon: "warning", word: "not installed" },
  unavailable: { icon: "debug-disconnect", word: "no answer" },
  failed: { icon: "warning", word: "failed" },
  indexing: { icon: "sync~spin", word: "indexing" },
  pending: { icon: "sync~spin", word: "pending" },
  checking: { icon: "sync", word: "checking" },
  fresh: { icon: "check", word: "fresh" },
};

export function showStatus(item: vscode.StatusBarItem, checkouts: Checkout[]): void {
  if (!checkouts.length) return item.hide();
  const statuses = checkouts.map((checkout) => checkout.status);
  const worst = (Object.keys(STATES) as Status["state"][]).find((state) => statuses.some((one) => one.state === state))!;
  const { broken, words } = faultsOf(statuses);
  const hasDoubts = words.length > 0 || statuses.some((status) => status.detail);
  const icon = worst === "fresh" && hasDoubts ? (broken ? "error" : "warning") : STATES[worst].icon;
  item.text = `$(${icon}) graphd: ${[...words, STATES[worst].word].join(", ")}`;
  item.tooltip = checkouts.map(({ name, status }) => `${name}: ${describe(status)}`).join("\n");
  item.command = worst === "missing" ? "graphd.explainInstall" : "graphd.showMenu";
  const background = broken ? "error" : worst === "failed" || worst === "missing" ? "warning" : undefined;
  item.backgroundColor = background && new vscode.ThemeColor(`statusBarItem.${background}Background`);
  item.show();
}

export function describe(status: Status): string {
  if (status.state !== "fresh") return `${STATES[status.state].word}. ${status.detail}`.trim();
  const faults = faultsOf([status]).words.join(", ") || "no broken use found";
  return `fresh; ${counted(status.changedFiles, "changed file")}, ${faults}. ${status.detail}`.trim();
}

/** The last counts stay while a new check is under way, as the diagnostics do. */
function faultsOf(statuses: Status[]): { broken: number; words: string[] } {
  const known = statuses.filter(({ state }) => state === "fresh" || state === "checking" || state === "pending");
  const broken = known.reduce((sum, status) => sum + status.broken, 0);
  const suspects = known.reduce((sum, status) => sum + status.suspects, 0);
  return { broken, words: [broken ? `${broken} broken` : "", suspects ? counted(suspects, "suspect") : ""].filter(Boolean) };
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
