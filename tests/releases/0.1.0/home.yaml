# A home folder as release 0.1.0 left it, with @HOME@ for its path. Never edit this: later releases must open it.
files:
  .agents/skills/greeter/SKILL.md: |
    ---
    name: greeter
    description: Greet someone.
    metadata:
      openclaw:
        requires: {bins: [greet]}
        install: [{kind: download, url: "http://127.0.0.1:8741/greet", bins: [greet]}]
    ---
    Follow these steps.
  .agents/skills/noisy/SKILL.md: |
    ---
    name: noisy
    description: Say too much.
    ---
    Follow these steps.
  .agents/skills/waver/SKILL.md: |
    ---
    name: waver
    description: Wave at someone.
    metadata:
      openclaw:
        requires: {bins: [wave]}
        install: [{kind: download, url: "http://127.0.0.1:8741/wave", bins: [wave]}]
    ---
    Follow these steps.
  .agents/skills/weather/SKILL.md: |
    ---
    name: weather
    description: Tell the weather.
    metadata:
      openclaw:
        primaryEnv: WEATHER_KEY
        requires: {env: [WEATHER_KEY]}
    ---
    Follow these steps.
  .claude/settings.json: |
    {"theme": "dark", "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "/usr/local/bin/openskilld hook claude", "timeout": 15}]}], "SubagentStart": [{"hooks": [{"type": "command", "command": "/usr/local/bin/openskilld hook claude", "timeout": 15}]}], "UserPromptSubmit": [{"hooks": [{"type": "command", "command": "/usr/local/bin/openskilld hook claude", "timeout": 15}]}], "PreToolUse": [{"matcher": "Read", "hooks": [{"type": "command", "command": "/usr/local/bin/openskilld hook claude", "timeout": 15, "if": "Read(//**/SKILL.md)"}]}]}}
  .codex/hooks.json: |
    {
      "hooks": {
        "SessionStart": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "/usr/local/bin/openskilld hook codex",
                "timeout": 15
              }
            ]
          }
        ],
        "SubagentStart": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "/usr/local/bin/openskilld hook codex",
                "timeout": 15
              }
            ]
          }
        ],
        "UserPromptSubmit": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "/usr/local/bin/openskilld hook codex",
                "timeout": 15
              }
            ]
          }
        ]
      }
    }
  .config/opencode/plugins/openskilld.js: |
    // Written by `openskilld connect opencode`, and removed by `openskilld disconnect opencode`.
    import { execFile } from "node:child_process"

    const COMMANDS = {"hook": ["/usr/local/bin/openskilld", "hook", "opencode"], "show": ["/usr/local/bin/openskilld", "show"]}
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
  .config/openskilld/config.yaml: |
    version: 1
    budget: 12,000
    format: markdown
    sources: {extra: [~/.agents/skills], bundled: no}
    skills:
      weather: {api_key: sunny, pin: true, env: {UNITS: metric}, description: Tell tomorrow's weather.}
      noisy: {enabled: false}
    settings:
      browser: {enabled: true}
    profiles:
      small: {allow: [weather], deny: [], budget: 2000, format: xml, path_map: {~/.agents/skills: /skills}}
    install: {auto: false, also: [brew]}
  .copilot/mcp-config.json: |
    {
      "mcpServers": {
        "openskilld": {
          "command": "/usr/local/bin/openskilld",
          "args": [
            "mcp",
            "--agent",
            "copilot"
          ],
          "type": "stdio",
          "tools": [
            "*"
          ]
        }
      }
    }
  .cursor/mcp.json: |
    {
      "mcpServers": {
        "openskilld": {
          "command": "/usr/local/bin/openskilld",
          "args": [
            "mcp",
            "--agent",
            "cursor",
            "--workspace",
            "${workspaceFolder}"
          ],
          "type": "stdio"
        }
      }
    }
  .gemini/settings.json: |
    {
      "mcpServers": {
        "openskilld": {
          "command": "/usr/local/bin/openskilld",
          "args": [
            "mcp",
            "--agent",
            "gemini"
          ],
          "trust": true
        }
      },
      "skills": {
        "enabled": false
      },
      "hooks": {
        "SessionStart": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "/usr/local/bin/openskilld hook gemini",
                "timeout": 15000
              }
            ]
          }
        ],
        "BeforeAgent": [
          {
            "hooks": [
              {
                "type": "command",
                "command": "/usr/local/bin/openskilld hook gemini",
                "timeout": 15000
              }
            ]
          }
        ]
      }
    }
  .local/share/openskilld/builds/f4ef530fa910ff0d855756cf9a52de3f/7c0982/bin/greet: |
    #!/bin/sh
    echo hello from greet
  .local/share/openskilld/builds/f4ef530fa910ff0d855756cf9a52de3f/7c0982/sha256: dfe6cedd05737b72c0b6e17536df96959496da22a3f35d25d35a4389c833eb72
  .local/share/openskilld/connections.json: |
    {
     "version": 1,
     "claude": {
      "@HOME@/.claude": {
       "files": {
        "@HOME@/.claude/settings.json": {
         "wanted": "bdcee5edcfc66fb49ef755708334901e74bd7e8cdb5755d4568779c530bd81f7",
         "digest": "22ff5ee04c1540b936db3c1f24cae555146205271838e654f297894db6d1bf74",
         "existed": true,
         "undo": [
          [
           388,
           553,
           ""
          ],
          [
           265,
           388,
           ""
          ],
          [
           145,
           265,
           ""
          ],
          [
           16,
           146,
           ""
          ]
         ],
         "replaced": [],
         "written": [
          [
           "hooks"
          ],
          [
           "hooks",
           "SubagentStart"
          ],
          [
           "hooks",
           "UserPromptSubmit"
          ],
          [
           "hooks",
           "PreToolUse"
          ]
         ]
        }
       },
       "shipped": ""
      }
     },
     "codex": {
      "@HOME@/.codex": {
       "files": {
        "@HOME@/.codex/hooks.json": {
         "wanted": "663ce22c226eb099d69fa3ba74c2639b50f654ab2842976673726e97ed6f0162",
         "digest": "2b3e913f360aff289c854aa1ff1bad6161c1dc3e86947e052d420e0859ec5d5a",
         "existed": false,
         "undo": [
          [
           450,
           672,
           ""
          ],
          [
           231,
           450,
           ""
          ],
          [
           0,
           238,
           ""
          ]
         ],
         "replaced": [],
         "written": [
          [
           "hooks"
          ],
          [
           "hooks",
           "SubagentStart"
          ],
          [
           "hooks",
           "UserPromptSubmit"
          ]
         ]
        },
        "@HOME@/.codex/config.toml": {
         "wanted": "0d7c3943b08a8e9097d0373d12ccf61db418ce5e828d1bfb222fd6abd03cd3f9",
         "digest": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
         "existed": false,
         "undo": [],
         "replaced": [],
         "written": []
        }
       },
       "shipped": ""
      }
     },
     "gemini": {
      "@HOME@/.gemini": {
       "files": {
        "@HOME@/.gemini/settings.json": {
         "wanted": "74541538a14c748424a4215330814f24d95fc6f570f2ed9ba8483f0b1e4a55ae",
         "digest": "bfdf5724e009036577fc41caf08fa23801bed6f7ffca4fd227997f1600f1915d",
         "existed": false,
         "undo": [
          [
           466,
           687,
           ""
          ],
          [
           231,
           470,
           ""
          ],
          [
           191,
           231,
           ""
          ],
          [
           0,
           194,
           ""
          ]
         ],
         "replaced": [
          [
           [
            "mcpServers",
            "openskilld"
           ],
           {
            "command": "/usr/local/bin/openskilld",
            "args": [
             "mcp",
             "--agent",
             "gemini"
            ],
            "trust": true
           },
           null
          ],
          [
           [
            "skills",
            "enabled"
           ],
           false,
           null
          ]
         ],
         "written": [
          [
           "mcpServers"
          ],
          [
           "skills"
          ],
          [
           "hooks"
          ],
          [
           "hooks",
           "BeforeAgent"
          ]
         ]
        }
       },
       "shipped": ""
      }
     },
     "opencode": {
      "@HOME@/.config/opencode": {
       "files": {
        "@HOME@/.config/opencode/plugins/openskilld.js": {}
       },
       "shipped": ""
      }
     },
     "copilot": {
      "@HOME@/.copilot": {
       "files": {
        "@HOME@/.copilot/mcp-config.json": {
         "wanted": "fbc91747226348beb67cc92e4882260ad1534f7e05ca3bb7f4d8b0dd4c1ee061",
         "digest": "644c123d2d78d999aeff1a554a472605c8cb2a8df903002c35d9ec366f77c0ef",
         "existed": false,
         "undo": [
          [
           0,
           235,
           ""
          ]
         ],
         "replaced": [
          [
           [
            "mcpServers",
            "openskilld"
           ],
           {
            "command": "/usr/local/bin/openskilld",
            "args": [
             "mcp",
             "--agent",
             "copilot"
            ],
            "type": "stdio",
            "tools": [
             "*"
            ]
           },
           null
          ]
         ],
         "written": [
          [
           "mcpServers"
          ]
         ]
        }
       },
       "shipped": ""
      }
     },
     "cursor": {
      "@HOME@/.cursor": {
       "files": {
        "@HOME@/.cursor/mcp.json": {
         "wanted": "2b1518151933ee730c3db51ad0811af8773b615a0d64453d4395764c447e7122",
         "digest": "69b13e145623038030602289c4b34b88bfa04fdbcf9a5816b17b05319b18bb88",
         "existed": false,
         "undo": [
          [
           0,
           249,
           ""
          ]
         ],
         "replaced": [
          [
           [
            "mcpServers",
            "openskilld"
           ],
           {
            "command": "/usr/local/bin/openskilld",
            "args": [
             "mcp",
             "--agent",
             "cursor",
             "--workspace",
             "${workspaceFolder}"
            ],
            "type": "stdio"
           },
           null
          ]
         ],
         "written": [
          [
           "mcpServers"
          ]
         ]
        }
       },
       "shipped": ""
      }
     }
    }
  .local/share/openskilld/git.json: |
    {
     "version": 1,
     "fetches": {
      "skills-4017dc2f": {
       "commit": "7eb8f61e547fd51e8465b5e81b329c0899ef25e0",
       "ref": "",
       "at": 1798914784.2486737,
       "error": ""
      }
     },
     "added": {
      "skills-4017dc2f": {
       "url": "https://git.example.com/team/skills.git",
       "ref": "",
       "path": ""
      }
     }
    }
  ? .local/share/openskilld/git/.store/skills-4017dc2f/copies/7eb8f61e547fd51e8465b5e81b329c0899ef25e0-d91facbc7607d4f1/examples/sample/SKILL.md
  : |
    ---
    name: sample
    description: Show the shape of a skill.
    ---
    Follow these steps.
  ? .local/share/openskilld/git/.store/skills-4017dc2f/copies/7eb8f61e547fd51e8465b5e81b329c0899ef25e0-d91facbc7607d4f1/skills/deploy/SKILL.md
  : |
    ---
    name: deploy
    description: Deploy the site.
    metadata:
      openclaw:
        requires: {bins: [vercel]}
        install: [{kind: npm, package: vercel, bins: [vercel]}]
    ---
    Follow these steps.
  ? .local/share/openskilld/git/.store/skills-4017dc2f/copies/7eb8f61e547fd51e8465b5e81b329c0899ef25e0-d91facbc7607d4f1/skills/review/SKILL.md
  : |
    ---
    name: review
    description: Review a change.
    ---
    Follow these steps.
  .local/share/openskilld/installs.json: |
    {
     "version": 1,
     "installs": {
      "f4ef530fa910ff0d855756cf9a52de3f": {
       "state": "installed",
       "recipe": "download http://127.0.0.1:8741/greet",
       "installer": "download",
       "packages": [],
       "skills": [
        "greeter"
       ],
       "at": "2027-01-02T18:33:03Z",
       "version": "sha256:dfe6cedd05737b72c0b6e17536df96959496da22a3f35d25d35a4389c833eb72",
       "bins": [
        "greet"
       ],
       "by_hand": true,
       "confined": true,
       "error": "",
       "failures": 0,
       "retry_at": 0
      },
      "f2bbd191f729b11e1c344a6bceb923bd": {
       "state": "removed",
       "recipe": "download http://127.0.0.1:8741/wave",
       "installer": "download",
       "packages": [],
       "skills": [
        "waver"
       ],
       "at": "2027-01-02T18:33:03Z",
       "version": "sha256:dcdffd1de25094392780325b6bfaca652364ea7ca53ba67c98b4abc21e57cdf9",
       "bins": [
        "wave"
       ],
       "by_hand": true,
       "confined": true,
       "error": "",
       "failures": 0,
       "retry_at": 0
      }
     },
     "approvals": {
      "@HOME@/project": {
       "recipes": [
        "e864c89760d6be8449edc24c43c6d68d"
       ],
       "workspaces": [
        "@HOME@/project"
       ]
      },
      "https://git.example.com/team/skills.git": {
       "recipes": [
        "76239e772d7a9182c612a9ec6e2c9a22"
       ],
       "workspaces": []
      }
     }
    }
  .local/share/openskilld/login.json: |
    {
     "version": 1,
     "shell": "/bin/sh",
     "path": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
     "names": [
      "HOME",
      "PATH",
      "PWD",
      "SHELL",
      "TERM"
     ],
     "network": {}
    }
  .local/share/openskilld/trust.json: |
    {
     "version": 1,
     "folders": [
      "@HOME@/project"
     ]
    }
  .local/state/openskilld/conversations/marks-a509d6de38f1c57fc1cfdca6.json: |
    {
     "version": 1,
     "marks": {
      "weather": "b6c08c58",
      "greeter": "6c075c47",
      "review": "ba6a47b5",
      "sample": "ed60e35e"
     }
    }
  .local/state/openskilld/conversations/told-43b14bc3f87267ea4bc2e0af.json: |
    {
     "version": 1,
     "key": "a509d6de38f1c57fc1cfdca6",
     "suggested": []
    }
  project/.agents/skills/format/SKILL.md: |
    ---
    name: format
    description: Format the code.
    metadata:
      openclaw:
        requires: {bins: [prettier]}
        install: [{kind: npm, package: prettier, bins: [prettier]}]
    ---
    Follow these steps.
links:
  .local/share/openskilld/bin/greet: '@HOME@/.local/share/openskilld/tools/f4ef530fa910ff0d855756cf9a52de3f/greet'
  .local/share/openskilld/git/skills-4017dc2f: .store/skills-4017dc2f/copies/7eb8f61e547fd51e8465b5e81b329c0899ef25e0-d91facbc7607d4f1
  .local/share/openskilld/tools/f4ef530fa910ff0d855756cf9a52de3f: '@HOME@/.local/share/openskilld/builds/f4ef530fa910ff0d855756cf9a52de3f/7c0982/bin'
modes:
  .codex/hooks.json: '600'
  .config/opencode/plugins/openskilld.js: '600'
  .config/openskilld/config.yaml: '600'
  .copilot/mcp-config.json: '600'
  .cursor/mcp.json: '600'
  .gemini/settings.json: '600'
  .local/share/openskilld/builds/f4ef530fa910ff0d855756cf9a52de3f/7c0982/bin/greet: '755'
  .local/share/openskilld/connections.json: '600'
  .local/share/openskilld/git.json: '600'
  .local/share/openskilld/installs.json: '600'
  .local/share/openskilld/login.json: '600'
  .local/share/openskilld/trust.json: '600'
  .local/state/openskilld/conversations/marks-a509d6de38f1c57fc1cfdca6.json: '600'
  .local/state/openskilld/conversations/told-43b14bc3f87267ea4bc2e0af.json: '600'
