// Written by `hardwon init`, and removed by `hardwon uninstall`. Once you edit it, both leave it alone.
// OpenCode has no command hooks, so this plugin runs hardwon's hook. Whatever goes wrong, it adds nothing and goes on.
import { spawn } from "node:child_process"

// Each is tried if the one before is missing.
const COMMANDS = []
const TOOLS = ["bash", "read", "edit", "multiedit", "write", "apply_patch", "patch"]
const MOST_MILLISECONDS = 5000

// What the command printed, or undefined if it could not be run.
function run([program, ...words], input) {
  return new Promise((resolve) => {
    let printed = ""
    const child = spawn(program, words, { stdio: ["pipe", "pipe", "ignore"], windowsHide: true })
    const timer = setTimeout(() => {
      child.kill()
      resolve("")
    }, MOST_MILLISECONDS)
    const finish = (result) => {
      clearTimeout(timer)
      resolve(result)
    }
    child.on("error", () => finish(undefined))
    child.on("close", (code) => finish(code === 0 ? printed : undefined))
    child.stdout.setEncoding("utf8").on("data", (text) => (printed += text))
    child.stdin.on("error", () => {}).end(input)
  })
}

async function ask(payload) {
  for (const command of COMMANDS) {
    const printed = await run(command, JSON.stringify(payload)).catch(() => undefined)
    if (printed !== undefined) return printed ? JSON.parse(printed) : {}
  }
  return {}
}

export const Hardwon = async ({ directory, client }) => {
  const parents = new Map() // Of subagents' sessions.
  const briefed = new Set()
  const compacted = new Set()
  const typedAfterCommand = new Map()

  // The context for the model, or "". A notice for the person is shown on the way.
  async function fire(event, session, fields = {}) {
    const parent = parents.get(session)
    const who = parent ? { session_id: parent, agent_id: session } : { session_id: session }
    try {
      const reply = await ask({ hook_event_name: event, cwd: directory, ...who, ...fields })
      if (reply.systemMessage) {
        client?.tui?.showToast({ body: { message: reply.systemMessage, variant: "info" } }).catch(() => {})
      }
      return reply.hookSpecificOutput?.additionalContext ?? ""
    } catch {
      return ""
    }
  }

  // No event of a session's start can add context, so the briefing goes with whatever comes next.
  async function briefing(session) {
    if (briefed.has(session) || parents.has(session)) return ""
    briefed.add(session)
    return fire("session.start", session, { source: compacted.delete(session) ? "compact" : "startup" })
  }

  return {
    "command.execute.before": async (input) => {
      typedAfterCommand.set(input.sessionID, input.arguments)
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const fields = { parts: parts.filter((part) => part.type === "text" && !part.synthetic) }
      fields.arguments = typedAfterCommand.get(sessionID)
      typedAfterCommand.delete(sessionID)
      const texts = [await briefing(sessionID), await fire("chat.message", sessionID, fields)]
      const text = texts.filter(Boolean).join("\n\n")
      if (!text) return
      // Parts are ordered by their ids.
      const id = `${parts.at(-1)?.id ?? message.id.replace("msg", "prt")}h`
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    "tool.execute.after": async ({ tool, args, sessionID }, result) => {
      if (!TOOLS.includes(tool) || typeof result?.output !== "string") return
      const exit = result.metadata?.exit
      const texts = [await briefing(sessionID)]
      if (tool !== "bash" || exit) {
        texts.push(await fire("tool.execute.after", sessionID, { tool, args, exit, output: exit ? result.output : "" }))
      }
      const text = texts.filter(Boolean).join("\n\n")
      if (text) result.output += `\n\n<hook_context>\n${text}\n</hook_context>`
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" || type === "session.updated") {
        if (properties.info?.parentID) parents.set(properties.info.id, properties.info.parentID)
      } else if (type === "session.compacted") {
        briefed.delete(properties.sessionID)
        compacted.add(properties.sessionID)
      } else if (type === "session.idle" && !parents.has(properties.sessionID)) {
        await fire("session.idle", properties.sessionID)
      }
    },
  }
}
