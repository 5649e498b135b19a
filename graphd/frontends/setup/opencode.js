// Written by `graphd init`, which will replace this file. Delete this line to keep edits of your own.
import { execFile } from "node:child_process"

const COMMAND = []
const WRITING_TOOLS = new Set(["edit", "multiedit", "write", "patch", "apply_patch", "bash"])

export const Graphd = async ({ directory }) => {
  const started = new Set()

  // Resolves to the briefing, or to nothing: a missing or failing graphd must not fail the tool.
  const hook = (event) =>
    new Promise((resolve) => {
      const child = execFile(COMMAND[0], COMMAND.slice(1), { cwd: directory, timeout: 10_000 }, (_, output) => {
        try {
          resolve(JSON.parse(output).hookSpecificOutput.additionalContext)
        } catch {
          resolve()
        }
      })
      child.stdin?.on("error", () => {}).end(JSON.stringify({ ...event, cwd: directory }))
    })

  return {
    "chat.message": async ({ sessionID }) => {
      if (started.has(sessionID)) return
      started.add(sessionID)
      await hook({ hook_event_name: "SessionStart", session_id: sessionID })
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!WRITING_TOOLS.has(tool)) return
      const event = { hook_event_name: "PostToolUse", session_id: sessionID, tool_name: tool, tool_input: args }
      const briefing = await hook(event)
      if (briefing) result.output += `\n\ngraphd:\n${briefing}`
    },
  }
}
