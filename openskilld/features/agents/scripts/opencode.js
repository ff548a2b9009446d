const OWN_LIST = /Skills provide specialized instructions[^<]*<available_skills>.*?<\/skill>\n<\/available_skills>/s
const TOOLS = { skill: ["Skill", "skill", "name"], read: ["Read", "file_path", "filePath"], bash: ["Bash", "command", "command"] }

export const Openskilld = async ({ directory, client }) => {
  const tell = (message) => client?.tui?.showToast({ body: { message, variant: "info" } })?.catch(() => {})
  const notes = new Map()

  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      // With no list of its own, the request is for a title or from an agent that may not use skills.
      const index = system.findIndex((text) => OWN_LIST.test(text))
      const answer = sessionID && index >= 0 && (await opening(sessionID, directory, tell))
      if (answer) system[index] = system[index].replace(OWN_LIST, (list) => `${trimmed(list, answer)}\n\n${contextOf(answer)}`)
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      await opening(sessionID, directory, tell)
      const prompt = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n")
      const answer = await hook("UserPromptSubmit", sessionID, directory, { prompt })
      if (answer?.systemMessage) tell(answer.systemMessage)
      const text = refusalOf(answer) || contextOf(answer)
      const id = `${parts.at(-1)?.id}s`
      if (text && parts.length) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text })
    },

    "command.execute.before": async ({ command, sessionID, arguments: command_args }, { parts }) => {
      const answer = await hook("UserPromptExpansion", sessionID, directory, { command_name: command, command_args })
      if (refusalOf(answer)) parts.splice(0, parts.length, { type: "text", text: `/${command} did not run. ${refusalOf(answer)}` })
      else if (contextOf(answer)) parts.push({ type: "text", synthetic: true, text: contextOf(answer) })
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (!Object.hasOwn(TOOLS, tool)) return
      const [name, key, own] = TOOLS[tool]
      const answer = await beforeTool(sessionID, directory, name, key, args[own])
      if (refusalOf(answer)) throw new Error(refusalOf(answer))
      if (contextOf(answer)) notes.set(callID, contextOf(answer))
    },

    "tool.execute.after": async ({ callID }, result) => {
      if (notes.has(callID)) result.output += `\n\n${notes.get(callID)}`
      notes.delete(callID)
    },

    "experimental.session.compacting": async ({ sessionID }) => void openings.delete(sessionID),

    tool: {
      load_skill: {
        description: "Load a skill that is listed under '## Skills' or was suggested for a message.",
        args: { name: { type: "string", description: "The skill's name" } },
        async execute({ name }, context) {
          await context.ask({ permission: "skill", patterns: [name], always: [name], metadata: {} })
          return run([...COMMANDS.show, "--", name], directory)
        },
      },
    },
  }
}
