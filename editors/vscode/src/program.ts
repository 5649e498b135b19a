// Finds the graphd program.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";

const VERSION_MS = 30_000;

export class ProgramMissing extends Error {}

/** A path that the user has set is the only one tried. */
export async function findProgram(setting: string, checkout: string): Promise<string> {
  const candidates = setting
    ? [resolved(setting, checkout)]
    : ["graphd", path.join(homedir(), ".local/bin/graphd"), path.join(checkout, ".venv/bin/graphd")];
  const faults = [];
  for (const candidate of candidates) {
    try {
      // Other programs have the same name.
      const { stdout } = await promisify(execFile)(candidate, ["--version"], { timeout: VERSION_MS });
      if (/^graphd \d/.test(stdout)) return candidate;
      faults.push(`${candidate} is another program.`);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code !== "ENOENT") faults.push(`${candidate} does not run: ${message}`);
    }
  }
  const summary = setting ? `graphd is not at ${candidates[0]}, which the setting graphd.path names.` : "graphd is not installed.";
  throw new ProgramMissing([summary, ...faults].join(" "));
}

function resolved(setting: string, checkout: string): string {
  if (setting.startsWith("~/")) return path.join(homedir(), setting.slice(2));
  return setting.includes("/") ? path.resolve(checkout, setting) : setting;
}
