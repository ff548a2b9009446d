const OWN_LIST = /<available_skills>\n  <skill>.*?<\/skill>\n<\/available_skills>/s
const TOOLS = { read: ["Read", "file_path", "path"], bash: ["Bash", "command", "command"] }

export default function (pi) {
  if (process.argv.some((word) => word === "--no-skills" || word === "-ns")) return
  const sessionOf = (ctx) => ctx.sessionManager.getSessionId()
  const teller = (ctx) => (text) => (ctx.hasUI ? ctx.ui.notify(text, "warning") : console.error(text))
  const notes = new Map()
  let expanded

  // pi would expand its own copy of the skill, whatever state that is in.
  pi.on("input", async ({ text }, ctx) => {
    if (!text.startsWith("/skill:")) return
    await opening(sessionOf(ctx), ctx.cwd, teller(ctx))
    const typed = `/${text.slice("/skill:".length)}`
    const answer = await hook("UserPromptSubmit", sessionOf(ctx), ctx.cwd, { prompt: typed, only_command: true })
    if (refusalOf(answer)) {
      teller(ctx)(refusalOf(answer))
      return { action: "handled" }
    }
    if (!contextOf(answer)) return
    expanded = answer
    return { action: "transform", text: typed }
  })

  pi.on("before_agent_start", async ({ prompt = "", systemPrompt }, ctx) => {
    const start = await opening(sessionOf(ctx), ctx.cwd, teller(ctx))
    const answer = expanded ?? (await hook("UserPromptSubmit", sessionOf(ctx), ctx.cwd, { prompt }))
    expanded = undefined
    if (answer?.systemMessage) teller(ctx)(answer.systemMessage)
    const content = refusalOf(answer) || contextOf(answer)
    return {
      systemPrompt: start && `${systemPrompt.replace(OWN_LIST, (list) => trimmed(list, start))}\n\n${contextOf(start)}`,
      message: content ? { customType: "openskilld", content, display: false } : undefined,
    }
  })

  pi.on("session_compact", async (_, ctx) => void openings.delete(sessionOf(ctx)))

  pi.on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
    if (!Object.hasOwn(TOOLS, toolName)) return
    const [name, key, own] = TOOLS[toolName]
    const answer = await beforeTool(sessionOf(ctx), ctx.cwd, name, key, input[own])
    const reason = refusalOf(answer)
    if (reason && !(ctx.hasUI && (await ctx.ui.confirm("Read it all the same?", reason)))) return { block: true, reason }
    if (contextOf(answer)) notes.set(toolCallId, contextOf(answer))
  })

  pi.on("tool_result", async ({ toolCallId, content }) => {
    const text = notes.get(toolCallId)
    if (notes.delete(toolCallId)) return { content: [...content, { type: "text", text }] }
  })
}
