// Written by `teamlore setup opencode`, which overwrites any change.
import { execFile } from "node:child_process"

const { command, mcp, timeout, matchers } = {"command": ["teamlore"], "mcp": {"type": "local", "command": ["teamlore", "mcp", "--tool", "opencode"]}, "timeout": 5000, "matchers": {"session.created": [], "chat.message": [], "tool.execute.before": ["edit", "write", "apply_patch"], "tool.execute.after": ["read", "edit", "write", "apply_patch", "grep", "bash"], "session.idle": [], "session.compacted": []}}
const [program, ...words] = command

export const Teamlore = async ({ client, directory }) => {
  const parents = new Map()
  const replies = new Map()

  // Whatever goes wrong, the agent goes on.
  const ask = (event, session, fields = {}) =>
    new Promise((resolve) => {
      const who = parents.has(session)
        ? { session_id: parents.get(session), agent_id: session }
        : { session_id: session }
      const line = [...words, "hook", "opencode", event]
      const child = execFile(program, line, { timeout }, (_, out) => resolve(out))
      child.stdin.on("error", () => {}).end(JSON.stringify({ ...who, cwd: directory, ...fields }))
    })
      .then(JSON.parse)
      .catch(() => ({}))

  const askAboutTool = (event, { tool, sessionID }, args) =>
    matchers[event].includes(tool) ? ask(event, sessionID, { tool_name: tool, tool_input: args }) : {}

  const notesIn = ({ hookSpecificOutput, systemMessage: message }) => {
    if (message) client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {})
    return hookSpecificOutput?.additionalContext
  }

  return {
    config: async (config) => {
      config.mcp = { teamlore: mcp, ...config.mcp }
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      if (!typed.length) return
      const prompt = typed.map((part) => part.text).join("\n")
      const text = notesIn(await ask("chat.message", sessionID, { prompt }))
      // Parts are ordered by their ids.
      const id = `${parts.at(-1).id}t`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },
    "tool.execute.before": async (call, { args }) => {
      const { reason } = await askAboutTool("tool.execute.before", call, args)
      if (reason) throw new Error(reason)
    },
    "tool.execute.after": async (call, result) => {
      const text = notesIn(await askAboutTool("tool.execute.after", call, call.args))
      if (text && result) result.output += `\n\n${text}`
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      replies.set(sessionID, text)
    },
    event: async ({ event: { type, properties } }) => {
      if (!(type in matchers)) return
      const session = properties.sessionID ?? properties.info.id
      if (properties.info?.parentID) parents.set(session, properties.info.parentID)
      const text = replies.get(session)
      replies.delete(session)
      await ask(type, session, { text })
    },
  }
}
