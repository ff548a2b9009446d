// With the sentence before it, so that a file or a message that only looks like a list is left alone.
const OWN_LIST = /The following skills provide specialized instructions[^<]*<available_skills>\n.*?<\/available_skills>/gs
const TOOLS = { read: ["Read", "file_path", "path"], exec: ["Bash", "command", "command"] }
// OpenClaw may evaluate this file several times in one process.
const { known, workspaces, notes } = (globalThis[Symbol.for("openskilld")] ??= {
  known: new Map(), // the latest answer for each workspace
  workspaces: new Map(), // of each session
  notes: new Map(), // for tool calls that are under way
})

export default {
  id: "openskilld",
  name: "openskilld",
  register(api) {
    const tell = (text) => api.logger.warn(text)
    const sessionOf = (ctx) => ctx.sessionId ?? ctx.sessionKey
    const start = async (ctx) => {
      workspaces.set(sessionOf(ctx), ctx.workspaceDir)
      if (workspaces.size > MAX_SESSIONS) workspaces.delete(workspaces.keys().next().value)
      const answer = await opening(sessionOf(ctx), ctx.workspaceDir, tell)
      answer ? known.set(ctx.workspaceDir, answer) : known.delete(ctx.workspaceDir)
      return answer
    }

    // Turning its list off would also turn off its slash commands, its per-skill variables and the skills it ships.
    const all = (key) => [...known.values()].flatMap((answer) => answer[key] ?? [])
    api.registerTextTransforms({ input: [{ from: OWN_LIST, to: (list) => trimmed(list, { roots: all("roots"), keep: all("keep") }) }] })

    // The list is written before `before_prompt_build`.
    api.on("before_model_resolve", async (_, ctx) => void (await start(ctx)))

    api.on("before_prompt_build", async (event, ctx) => {
      const block = contextOf(await start(ctx))
      const prompt = event.currentUserMessage ?? event.prompt
      const answer = await hook("UserPromptSubmit", sessionOf(ctx), ctx.workspaceDir, { prompt })
      if (answer?.systemMessage) tell(answer.systemMessage)
      return { appendSystemContext: block || undefined, prependContext: refusalOf(answer) || contextOf(answer) || undefined }
    })

    api.on("after_compaction", async (_, ctx) => void openings.delete(sessionOf(ctx)))

    api.on("before_tool_call", async ({ toolName, toolCallId, params }, ctx) => {
      if (!Object.hasOwn(TOOLS, toolName)) return
      const [name, key, own] = TOOLS[toolName]
      const answer = await beforeTool(sessionOf(ctx), workspaces.get(sessionOf(ctx)), name, key, params[own] ?? params[key])
      if (refusalOf(answer)) return { block: true, blockReason: refusalOf(answer) }
      if (contextOf(answer)) notes.set(toolCallId, contextOf(answer))
    })

    api.registerAgentToolResultMiddleware(async ({ toolCallId, result }) => {
      const text = notes.get(toolCallId)
      if (notes.delete(toolCallId)) return { result: { ...result, content: [...result.content, { type: "text", text }] } }
    })
  },
}
