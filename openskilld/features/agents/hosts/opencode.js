// Written by `openskilld connect opencode`, and removed by `openskilld disconnect opencode`.
import { execFile } from "node:child_process"

const COMMANDS = { hook: [], show: [] }
const MAX_SESSIONS = 200
const OWN_LIST = /Skills provide specialized instructions[^<]*<available_skills>.*?<\/skill>\n<\/available_skills>/s
const OWN_ENTRY = / *<skill>\s*<name>.*?<\/name>.*?<location>(.*?)<\/location>\s*<\/skill>\n/gs

export const Openskilld = async ({ directory }) => {
  const run = ([program, ...args], input = "") =>
    new Promise((resolve, reject) => {
      const options = { cwd: directory, timeout: 15000, maxBuffer: 1 << 28 }
      const done = (error, stdout, stderr) => (error ? reject(new Error(stderr || error.message)) : resolve(stdout))
      execFile(program, args, options, done).stdin.on("error", () => {}).end(input)
    })

  // Undefined on any failure, which leaves OpenCode as it would be without us.
  const hook = (hook_event_name, session_id, more) =>
    run(COMMANDS.hook, JSON.stringify({ hook_event_name, session_id, cwd: directory, ...more }))
      .then(JSON.parse)
      .catch(() => undefined)

  // A session keeps its first block, so that the prompt cache survives. Changes come with messages.
  const openings = new Map()
  const opening = (session) => {
    if (!openings.has(session)) openings.set(session, hook("SessionStart", session))
    if (openings.size > MAX_SESSIONS) openings.delete(openings.keys().next().value)
    return openings.get(session)
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      // With no list of its own, the request is for a title or from an agent that may not use skills.
      const index = system.findIndex((text) => OWN_LIST.test(text))
      const answer = sessionID && index >= 0 && (await opening(sessionID))
      if (!answer?.roots) return
      const ours = (location) => answer.roots.some((root) => unescaped(location).startsWith(`${root}/`))
      const trim = (list) => list.replace(OWN_ENTRY, (entry, location) => (ours(location) ? "" : entry))
      system[index] = system[index].replace(OWN_LIST, (list) => `${trim(list)}\n\n${contextOf(answer)}`)
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      await opening(sessionID)
      const prompt = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n")
      const text = contextOf(await hook("UserPromptSubmit", sessionID, { prompt }))
      const id = `${parts.at(-1)?.id}s`
      if (text && parts.length) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text })
    },

    "experimental.session.compacting": async ({ sessionID }) => void openings.delete(sessionID),

    tool: {
      load_skill: {
        description: "Load a skill that is listed under '## Skills' or was suggested for a message.",
        args: { name: { type: "string", description: "The skill's name" } },
        async execute({ name }, context) {
          await context.ask({ permission: "skill", patterns: [name], always: [name], metadata: {} })
          return run([...COMMANDS.show, "--", name])
        },
      },
    },
  }
}

const contextOf = (answer) => answer?.hookSpecificOutput?.additionalContext ?? ""

const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'" }
const unescaped = (text) => text.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity)
