import { execFile } from "node:child_process"
import { homedir } from "node:os"

const COMMANDS = { hook: [], show: [] }
const MAX_SESSIONS = 200
const OWN_ENTRY = / *<skill>\s*<name>.*?<\/name>.*?<location>(.*?)<\/location>.*?<\/skill>\n/gs
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&apos;": "'" }

const run = ([program, ...args], cwd, input = "") =>
  new Promise((resolve, reject) => {
    const done = (error, stdout, stderr) => (error ? reject(new Error(stderr || error.message)) : resolve(stdout))
    execFile(program, args, { cwd, timeout: 15000, maxBuffer: 1 << 28 }, done).stdin.on("error", () => {}).end(input)
  })

// Undefined on any failure, which leaves the agent as it would be without us.
const hook = (hook_event_name, session_id, cwd, more) =>
  run(COMMANDS.hook, undefined, JSON.stringify({ hook_event_name, session_id, cwd, ...more }))
    .then(JSON.parse)
    .catch(() => undefined)

const contextOf = (answer) => answer?.hookSpecificOutput?.additionalContext ?? ""
const refusalOf = (answer) =>
  answer?.decision === "block"
    ? answer.reason
    : ["deny", "ask"].includes(answer?.hookSpecificOutput?.permissionDecision)
      ? answer.hookSpecificOutput.permissionDecisionReason
      : ""

// Only a call that may load a skill is worth a process.
const beforeTool = async (session, cwd, tool_name, key, value) =>
  tool_name === "Skill" || String(value).includes("SKILL.md")
    ? hook("PreToolUse", session, cwd, { tool_name, tool_input: { [key]: value } })
    : undefined

// A session keeps its first block, so that the prompt cache survives. Changes come with messages.
const openings = new Map()
const opening = (session, cwd, tell) => {
  if (!openings.has(session)) {
    const asked = hook("SessionStart", session, cwd).then((answer) => {
      if (answer?.systemMessage) tell(answer.systemMessage)
      if (answer?.roots) return answer
      openings.delete(session)
    })
    openings.set(session, asked)
  }
  if (openings.size > MAX_SESSIONS) openings.delete(openings.keys().next().value)
  return openings.get(session)
}

const pathOf = (location) =>
  location.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity).replace(/^~(?=\/)/, () => homedir())

// The agent's own list without the skills that we answer for.
const trimmed = (list, { roots, keep = [] }) =>
  list.replace(OWN_ENTRY, (entry, location) => {
    const path = pathOf(location)
    return roots.some((root) => path.startsWith(`${root}/`)) && !keep.includes(path) ? "" : entry
  })
