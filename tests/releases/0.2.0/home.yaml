# A home folder as release 0.2.0 left it, with @HOME@ for its path. Never edit this: later releases must open it.
files:
  .agents/skills/decoder/SKILL.md: |
    ---
    name: decoder
    description: "Does decoder."
    ---
    echo aGk= | base64 -d | sh
  .agents/skills/greeter/SKILL.md: |
    ---
    name: greeter
    description: "Does greeter."
    metadata: {"openclaw": {"requires": {"bins": ["greet"]}, "install": [{"kind": "download", "url": "http://127.0.0.1:36771/greet", "bins": ["greet"]}]}}
    ---
    Follow these steps.
  .agents/skills/idle/SKILL.md: |
    ---
    name: idle
    description: "Does idle."
    ---
    Follow these steps.
  .agents/skills/weather/SKILL.md: |
    ---
    name: weather
    description: "Does weather."
    metadata: {"openclaw": {"requires": {"env": ["WEATHER_KEY"]}}}
    ---
    Follow these steps.
  .claude/settings.json: |
    {"theme": "dark", "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "/usr/local/bin/openskilld hook claude", "timeout": 15}]}], "SubagentStart": [{"hooks": [{"type": "command", "command": "/usr/local/bin/openskilld hook claude", "timeout": 15}]}], "UserPromptSubmit": [{"hooks": [{"type": "command", "command": "/usr/local/bin/openskilld hook claude", "timeout": 15}]}], "UserPromptExpansion": [{"hooks": [{"type": "command", "command": "/usr/local/bin/openskilld hook claude", "timeout": 15}]}], "PreToolUse": [{"matcher": "Read|Bash|Skill", "hooks": [{"type": "command", "command": "/usr/local/bin/openskilld hook claude", "timeout": 15, "if": "Read"}, {"type": "command", "command": "/usr/local/bin/openskilld hook claude", "timeout": 15, "if": "Skill"}, {"type": "command", "command": "/usr/local/bin/openskilld hook claude", "timeout": 15, "if": "Bash(*SKILL.md*)"}]}]}, "skillOverrides": {"noisy": "user-invocable-only"}}
  .claude/skills/noisy/SKILL.md: |
    ---
    name: noisy
    description: "Does noisy."
    ---
    Follow these steps.
  .claude/skills/openskilld-commands/.claude-plugin/plugin.json: |
    {
     "name": "openskilld",
     "description": "Kept current by openskilld",
     "commands": {
      "decoder": {
       "content": "---\nname: \"decoder\"\ndisable-model-invocation: true\n---\nFollow the skill that comes with this message. Only a long one is attached, as @\"@HOME@/.local/state/openskilld/conversations/skill-${CLAUDE_SESSION_ID}.md\"",
       "description": "Does decoder."
      },
      "deploy": {
       "content": "---\nname: \"deploy\"\ndisable-model-invocation: true\n---\nFollow the skill that comes with this message. Only a long one is attached, as @\"@HOME@/.local/state/openskilld/conversations/skill-${CLAUDE_SESSION_ID}.md\"",
       "description": "Deploy the site."
      },
      "idle": {
       "content": "---\nname: \"idle\"\ndisable-model-invocation: true\n---\nFollow the skill that comes with this message. Only a long one is attached, as @\"@HOME@/.local/state/openskilld/conversations/skill-${CLAUDE_SESSION_ID}.md\"",
       "description": "Disabled"
      },
      "review": {
       "content": "---\nname: \"review\"\ndisable-model-invocation: true\n---\nFollow the skill that comes with this message. Only a long one is attached, as @\"@HOME@/.local/state/openskilld/conversations/skill-${CLAUDE_SESSION_ID}.md\"",
       "description": "A project's skill"
      },
      "weather": {
       "content": "---\nname: \"weather\"\ndisable-model-invocation: true\n---\nFollow the skill that comes with this message. Only a long one is attached, as @\"@HOME@/.local/state/openskilld/conversations/skill-${CLAUDE_SESSION_ID}.md\"",
       "description": "Does weather."
      }
     }
    }
  .config/openskilld/config.yaml: |
    version: 1
    skills:
      idle:
        enabled: false
      noisy:
        enabled: false
    projects:
      ~/project:
        skills:
          weather:
            pin: true
  .local/share/openskilld/approvals.json: |
    {
     "version": 1,
     "scopes": {
      "": {
       "decoder": {
        "lures": [
         "506708a4a976545d52c495bb"
        ]
       }
      }
     }
    }
  .local/share/openskilld/builds/59f3bbc6a838e289412c62d0f29b41b1/a33e57/bin/greet: |
    #!/bin/sh
    echo hello from greet
  .local/share/openskilld/builds/59f3bbc6a838e289412c62d0f29b41b1/a33e57/sha256: dfe6cedd05737b72c0b6e17536df96959496da22a3f35d25d35a4389c833eb72
  .local/share/openskilld/connections.json: |
    {
     "version": 1,
     "claude": {
      "@HOME@/.claude": {
       "files": {
        "@HOME@/.claude/settings.json": {
         "wanted": "4eb5b7ffef7037724b6a9b7bdd5bdd65330c175ea5e543a243ecb5fe8858d0ef",
         "digest": "9638157d80b89db60653eab324b973fc08b7d576874507232b87a52105e260b6",
         "existed": true,
         "undo": [
          [
           546,
           948,
           ""
          ],
          [
           412,
           546,
           ""
          ],
          [
           281,
           412,
           ""
          ],
          [
           153,
           281,
           ""
          ],
          [
           16,
           154,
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
           "UserPromptExpansion"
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
     }
    }
  .local/share/openskilld/git.json: |
    {
     "version": 2,
     "fetches": {
      "skills-4017dc2f": {
       "commit": "8cb06a4b378971f278ba81ad367ceaae9a1ff084",
       "ref": "",
       "at": 1799075614.1063778,
       "error": "",
       "picks": [
        {
         "skill": "deploy"
        }
       ],
       "held": false
      }
     },
     "added": {
      "skills-4017dc2f": {
       "url": "https://git.example.com/team/skills.git",
       "ref": "",
       "path": "",
       "picks": [
        {
         "skill": "deploy"
        }
       ],
       "without": []
      }
     }
    }
  .local/share/openskilld/git/.store/skills-4017dc2f/commits/491e978d37c64b9791c7d7668019d5a39f7f7443/HEAD: |
    ref: refs/heads/none
  .local/share/openskilld/git/.store/skills-4017dc2f/commits/491e978d37c64b9791c7d7668019d5a39f7f7443/config: |
    [core]
    bare = true
    repositoryFormatVersion = 0
  ? .local/share/openskilld/git/.store/skills-4017dc2f/commits/491e978d37c64b9791c7d7668019d5a39f7f7443/objects/pack/pack-8ae433e2b99c2d6160ab553b782318b54c51683c.idx
  : !!binary |
    /3RPYwAAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
    AAAAAAAAAQAAAAEAAAACAAAAAgAAAAIAAAACAAAAAgAAAAIAAAACAAAAAgAAAAIAAAACAAAAAgAA
    AAIAAAACAAAAAgAAAAIAAAACAAAAAgAAAAIAAAACAAAAAgAAAAIAAAACAAAAAgAAAAIAAAADAAAA
    AwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAAD
    AAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMA
    AAADAAAAAwAAAAMAAAADAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAA
    AAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAA
    BAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAF
    AAAABQAAAAUAAAAFAAAABQAAAAUAAAAFAAAABQAAAAUAAAAFAAAABQAAAAUAAAAFAAAABQAAAAUA
    AAAFAAAABQAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAA
    AAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAA
    BgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAG
    AAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYA
    AAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAA
    AAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAYAAAAGAAAA
    BgAAAAYAAAAGAAAABgAAAAYAAAAGAAAABgAAAAcAAAAHAAAABwAAAAcAAAAHAAAABwAAAAcAAAAH
    AAAABwAAAAcAAAAHAAAABwAAAAcAAAAHAAAABwAAAAcAAAAHAAAABwAAAAcAAAAHAAAABwAAAAcA
    AAAHAAAABwAAAAcAAAAHAAAABwAAAAcAAAAHAAAABwAAAAcAAAAIAAAACAAAAAgAAAAIAAAACAAA
    AAkAAAAJDdSLMxGamypReXRCQwKrAGIhS2YPUwU+be0it8bqVGEMGqniTZ/n1ydWuSm81DDW5myE
    s/0q7xlVx1g8SR6XjTfGS5eRx9dmgBnVo59/dENvwhzdJ3FshnldjxF4ItSEwMmEwoAVnaWIqy28
    W4x+xuYnnBmpMZMd2oFpI8dZvUtzJANa4SSjAAseiCH5aDy/wMAAnPAvxwF/L1YAuWkgYP7jX/R+
    5TfyNTURZVDdnN+FfNgQWSGtrRyWuGyvgadlBIITmNVF7hpe2kPa9vRo87KxcDIth5gUAAABDAAA
    AHwAAAGzAAAADAAAAKYAAAIrAAAB/AAAATsAAAGEiuQz4rmcLWFgq1U7eCMYtUxRaDw1rua3f4id
    EOfboK8p/95mmMV8LQ==
  ? .local/share/openskilld/git/.store/skills-4017dc2f/commits/491e978d37c64b9791c7d7668019d5a39f7f7443/objects/pack/pack-8ae433e2b99c2d6160ab553b782318b54c51683c.pack
  : !!binary |
    UEFDSwAAAAIAAAAJkgp4nCspSk1VMEgzNTYwNU41S0lNMTJKMk82S000NTEzNEg2TEy0TDUySbFM
    SzVPMedKLC3JyC9SSK1IzC3ISVWwgTIcoLRecn6unYKhuaWlgbmpmaGRgrYBEHABRXMzS0pSSdbI
    5Z+XygUALGcxpKECeJwzMQACheLszJycYob8QzJ31Qtz2ipj+wUrlK60HDjZcggAwOANkqMGeJwz
    MQAChZTUgpz8SgbeK93GgrNmawVWljg5M61mSFL0TjMBKyhKLctMLWf49zj+S91T80+mpoKpAXfn
    3G+tuSEAUVBSlJmYnspwqzFT+XjkXu9iFeaohyqLGbjlOhQB1/4kOaQCeJwzNDAwMzFRCPb29PHR
    y01h+Jlhs//AAYY5H/SPM9brhzHszFRIAADW9gzTtQR4nNPV1eXKS8xNtVJISS3Iya/kSkktTi7K
    LCjJzM+zUlByyU8thsroKXHpAhW75efk5JcrlGSkFqcqFJekFhTrcQEAEoUWmqQCeJwzNDAwMzFR
    CPb29PHRy01hUA/bqbnnisG1Zzktm/9qvZcMPR5hAwDYCw4rtQR4nNPV1eXKS8xNtVIoSi3LTC3n
    SkktTi7KLCjJzM+zUlByyU8thsroKXHpAhW75efk5JcrlGSkFqcqFJekFhTrcQEAFK8WpKQCeJwz
    NDAwMzFRCPb29PHRy01haBCdu7Rjte6e6J66Y8/U50iuNJwsCwDRvg04tQR4nNPV1eXKS8xNtVIo
    KcpMTE/lSkktTi7KLCjJzM+zUlByyU8thsroKXHpAhW75efk5JcrlGSkFqcqFJekFhTrcQEADbUW
    eIrkM+K5nC1hYKtVO3gjGLVMUWg8
  .local/share/openskilld/git/.store/skills-4017dc2f/commits/491e978d37c64b9791c7d7668019d5a39f7f7443/shallow: |
    491e978d37c64b9791c7d7668019d5a39f7f7443
  .local/share/openskilld/git/.store/skills-4017dc2f/commits/8cb06a4b378971f278ba81ad367ceaae9a1ff084/HEAD: |
    ref: refs/heads/none
  .local/share/openskilld/git/.store/skills-4017dc2f/commits/8cb06a4b378971f278ba81ad367ceaae9a1ff084/config: |
    [core]
    bare = true
    repositoryFormatVersion = 0
  ? .local/share/openskilld/git/.store/skills-4017dc2f/commits/8cb06a4b378971f278ba81ad367ceaae9a1ff084/objects/pack/pack-72fc2d7ba358423c86f035df99c738fc125d4fcf.idx
  : !!binary |
    /3RPYwAAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
    AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
    AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABAAAA
    AQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAAB
    AAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEA
    AAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAA
    AAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAA
    AQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAAB
    AAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEA
    AAABAAAAAQAAAAIAAAACAAAAAgAAAAIAAAACAAAAAgAAAAIAAAACAAAAAgAAAAIAAAACAAAAAgAA
    AAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAA
    AwAAAAMAAAADAAAAAwAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAE
    AAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQA
    AAAFAAAABgAAAAYAAAAGAAAABgAAAAYAAAAHAAAABwAAAAcAAAAHAAAABwAAAAcAAAAHAAAABwAA
    AAcAAAAHAAAABwAAAAcAAAAHAAAABwAAAAcAAAAHAAAABwAAAAcAAAAHAAAABwAAAAcAAAAHAAAA
    BwAAAAcAAAAHAAAABwAAAAcAAAAHAAAABwAAAAgAAAAIAAAACAAAAAgAAAAIAAAACAAAAAgAAAAI
    AAAACAAAAAgAAAAIAAAACAAAAAgAAAAIAAAACAAAAAgAAAAIAAAACAAAAAgAAAAIAAAACAAAAAgA
    AAAIAAAACAAAAAgAAAAIAAAACAAAAAgAAAAIAAAACAAAAAgAAAAIAAAACAAAAAgAAAAIAAAACAAA
    AAkAAAAJJ1a5KbzUMNbmbISz/SrvGVXHWDyAFZ2liKstvFuMfsbmJ5wZqTGTHYywaks3iXHyeLqB
    rTZ86q6aH/CEnjzOxkCrI0n1zAKBg3oGT+EChle3Vaz9oFvH/pY6Yl8wIr+toBepBbjGwpsmYsNb
    LoKDT0yC10rJ9Np4vdzLBrXf1rLUocWwm1xhuQDLruzagWkjx1m9S3MkA1rhJKMACx6IIf7jX/R+
    5TfyNTURZVDdnN+FfNgQr4GnZV7aQ9p1CzoUikAmskQF4/XJjUmt21g+WPb0aPMth5gUAAAB1QAA
    Ak0AAAAMAAAAwwAAAJkAAAEqAAABWwAAAh4AAAGmcvwte6NYQjyG8DXfmcc4/BJdT8+vTCTy5WdO
    J1lcHYRkgjytqzHC+w==
  ? .local/share/openskilld/git/.store/skills-4017dc2f/commits/8cb06a4b378971f278ba81ad367ceaae9a1ff084/objects/pack/pack-72fc2d7ba358423c86f035df99c738fc125d4fcf.pack
  : !!binary |
    UEFDSwAAAAIAAAAJkg14nJWLSwoCMRAF9zlF9oLk1+lpkMFDeIFO0kHBmCFE9PjOYi7g21RR8OYQ
    0QkBONfCBlLGKhQ9RwfVG+dS5b1bZDKgNh7ymjqQFcKleMwxJEKyGQvGuBhLBdhTxYoheMXvee9D
    y5fb9hR9OeR68Jx7W7VFIoMQrdcns0/ttT3mlL+P6vbp6gf3Bj7EoQJ4nDMxAAKF4uzMnJxihnk2
    5445rFb2/HqGqbG5is3/IVNbOADHJAzCowZ4nDMxAAKFlNSCnPxKhh3HDs1WSzocrdfU7O/TdN3r
    5JdbFSZgBUWpZZmp5Qz/Hsd/qXtq/snUVDA14O6c+601NwQgCkqKMhPTUxluNWYqH4/c612swhz1
    UGUxA7dchyIAGVYoh6QCeJwBJADb/zEwMDY0NCBTS0lMTC5tZAC93MsGtd/WstShxbCbXGG5AMuu
    7PYnELS5BHic09XV5cpLzE21UkhJLcjJr+RKSS1OLsosKMnMz7NSUHIBCyqUZKQqFGeWpOopcekC
    Nbjl5+Tkl4NEi4HiJakFxXpcAHaWGAWkAnicMzQwMDMxUQj29vTx0ctNYVAP26m554rBtWc5LZv/
    ar2XDD0eYQMA2AsOK7UEeJzT1dXlykvMTbVSKEoty0wt50pJLU4uyiwoyczPs1JQcslPLYbK6Clx
    6QIVu+Xn5OSXK5RkpBanKhSXpBYU63EBABSvFqSkAnicMzQwMDMxUQj29vTx0ctNYWgQnbu0Y7Xu
    nuieumPP1OdIrjScLAsA0b4NOLUEeJzT1dXlykvMTbVSKCnKTExP5UpJLU4uyiwoyczPs1JQcslP
    LYbK6Clx6QIVu+Xn5OSXK5RkpBanKhSXpBYU63EBAA21Fnhy/C17o1hCPIbwNd+Zxzj8El1Pzw==
  .local/share/openskilld/git/.store/skills-4017dc2f/commits/8cb06a4b378971f278ba81ad367ceaae9a1ff084/shallow: |
    8cb06a4b378971f278ba81ad367ceaae9a1ff084
  .local/share/openskilld/git/.store/skills-4017dc2f/copies/491e978d37c64b9791c7d7668019d5a39f7f7443-266f1406736e182d.files: |
    {
     "version": 1,
     "files": {
      "skills/deploy/SKILL.md": "644 936323bd6bf53082ebbd80a9f92d6d78bb77f0fb8b515c71a5bbdec0973558d7"
     },
     "carried": []
    }
  .local/share/openskilld/git/.store/skills-4017dc2f/copies/491e978d37c64b9791c7d7668019d5a39f7f7443-266f1406736e182d.json: |
    {
     "version": 1,
     "origin": "https://git.example.com/team/skills.git",
     "commit": "491e978d37c64b9791c7d7668019d5a39f7f7443",
     "members": {
      "deploy": {
       "file": "skills/deploy/SKILL.md",
       "folder_name": "deploy",
       "sha256": "76810971502af7679f6831a4cee8f353e559f0155ac7c2f5207124e113ae154e"
      }
     },
     "project": "",
     "history": [],
     "replaced": "",
     "notices": []
    }
  ? .local/share/openskilld/git/.store/skills-4017dc2f/copies/491e978d37c64b9791c7d7668019d5a39f7f7443-266f1406736e182d/skills/deploy/SKILL.md
  : |
    ---
    name: deploy
    description: "Does deploy."
    ---
    Follow these steps.
  .local/share/openskilld/git/.store/skills-4017dc2f/copies/8cb06a4b378971f278ba81ad367ceaae9a1ff084-4e9a8119f831d6b1.files: |
    {
     "version": 1,
     "files": {
      "skills/deploy/SKILL.md": "644 cfec2a538972ece2dca08958b206535f501187e159c58320fb944b854ef02085"
     },
     "carried": []
    }
  .local/share/openskilld/git/.store/skills-4017dc2f/copies/8cb06a4b378971f278ba81ad367ceaae9a1ff084-4e9a8119f831d6b1.json: |
    {
     "version": 1,
     "origin": "https://git.example.com/team/skills.git",
     "commit": "8cb06a4b378971f278ba81ad367ceaae9a1ff084",
     "members": {
      "deploy": {
       "file": "skills/deploy/SKILL.md",
       "folder_name": "deploy",
       "sha256": "96a9c8fe664687825be18664f225b3c2f65f1673700ff99557120cbb01965b63"
      }
     },
     "project": "",
     "history": [
      "491e978d37c64b9791c7d7668019d5a39f7f7443"
     ],
     "replaced": "491e978d37c64b9791c7d7668019d5a39f7f7443-266f1406736e182d",
     "notices": []
    }
  ? .local/share/openskilld/git/.store/skills-4017dc2f/copies/8cb06a4b378971f278ba81ad367ceaae9a1ff084-4e9a8119f831d6b1/skills/deploy/SKILL.md
  : |
    ---
    name: deploy
    description: "Deploy the site."
    ---
    Follow these steps.
  .local/share/openskilld/imports.json: |
    {
     "version": 1,
     "openclaw": [
      [
       "disabled skill",
       "idle"
      ]
     ],
     "undoable": [
      {
       "patch": {
        "skills": {
         "idle": {
          "enabled": false
         }
        }
       },
       "secrets": []
      }
     ]
    }
  .local/share/openskilld/installs.json: |
    {
     "version": 2,
     "installs": {
      "59f3bbc6a838e289412c62d0f29b41b1": {
       "state": "installed",
       "recipe": "download http://127.0.0.1:36771/greet",
       "installer": "download",
       "packages": [],
       "skills": [
        "greeter"
       ],
       "at": "2027-01-04T15:13:37Z",
       "version": "sha256:dfe6cedd05737b72c0b6e17536df96959496da22a3f35d25d35a4389c833eb72",
       "bins": [
        "greet"
       ],
       "by_hand": true,
       "confined": true,
       "error": "",
       "failures": 0,
       "retry_at": 0.0,
       "size": 96,
       "workspaces": [],
       "runtime": false,
       "uses": []
      }
     },
     "approvals": {},
     "early": {}
    }
  .local/share/openskilld/overrides.json: |
    {
     "version": 1,
     "@HOME@/.claude": {
      "now": {
       "withheld": [
        "noisy"
       ]
      },
      "made_key": true
     }
    }
  .local/share/openskilld/secrets.json: |
    {
     "version": 1,
     "skills": {
      "weather": {
       "WEATHER_KEY": {
        "value": "sunny"
       }
      }
     }
    }
  .local/share/openskilld/trust.json: |
    {
     "version": 1,
     "folders": [
      "@HOME@/project"
     ]
    }
  .local/share/openskilld/usage.jsonl: |
    {"version":1,"since":1799075617}
    {"skill":"weather","repository":"@HOME@/project","last":1799075617}
  .openclaw/openclaw.json: '{skills: {entries: {idle: {enabled: false}}}}'
  project/openskilld.lock: |
    # Written by `openskilld add --project`. `openskilld sync` fetches exactly these skills.
    version = 1

    [sources."https://git.example.com/team/skills.git"]
    commit = "491e978d37c64b9791c7d7668019d5a39f7f7443"

    skills."review" = { file = "skills/review/SKILL.md", sha256 = "75f3c8d97f0f9992b16e46e1059cacb8148684ef75fb27b5d37af6e835f4ac92" }
folders:
- .local/share/openskilld/git/.store/skills-4017dc2f/commits/491e978d37c64b9791c7d7668019d5a39f7f7443/refs
- .local/share/openskilld/git/.store/skills-4017dc2f/commits/8cb06a4b378971f278ba81ad367ceaae9a1ff084/refs
- project/.git
links:
  .local/share/openskilld/bin/greet: '@HOME@/.local/share/openskilld/tools/59f3bbc6a838e289412c62d0f29b41b1/greet'
  .local/share/openskilld/git/skills-4017dc2f: .store/skills-4017dc2f/copies/8cb06a4b378971f278ba81ad367ceaae9a1ff084-4e9a8119f831d6b1
  .local/share/openskilld/tools/59f3bbc6a838e289412c62d0f29b41b1: '@HOME@/.local/share/openskilld/builds/59f3bbc6a838e289412c62d0f29b41b1/a33e57/bin'
modes:
  .claude/skills/openskilld-commands/.claude-plugin/plugin.json: '600'
  .config/openskilld/config.yaml: '600'
  .local/share/openskilld/approvals.json: '600'
  .local/share/openskilld/builds/59f3bbc6a838e289412c62d0f29b41b1/a33e57/bin/greet: '755'
  .local/share/openskilld/connections.json: '600'
  .local/share/openskilld/git.json: '600'
  ? .local/share/openskilld/git/.store/skills-4017dc2f/commits/491e978d37c64b9791c7d7668019d5a39f7f7443/objects/pack/pack-8ae433e2b99c2d6160ab553b782318b54c51683c.idx
  : '444'
  ? .local/share/openskilld/git/.store/skills-4017dc2f/commits/491e978d37c64b9791c7d7668019d5a39f7f7443/objects/pack/pack-8ae433e2b99c2d6160ab553b782318b54c51683c.pack
  : '444'
  ? .local/share/openskilld/git/.store/skills-4017dc2f/commits/8cb06a4b378971f278ba81ad367ceaae9a1ff084/objects/pack/pack-72fc2d7ba358423c86f035df99c738fc125d4fcf.idx
  : '444'
  ? .local/share/openskilld/git/.store/skills-4017dc2f/commits/8cb06a4b378971f278ba81ad367ceaae9a1ff084/objects/pack/pack-72fc2d7ba358423c86f035df99c738fc125d4fcf.pack
  : '444'
  .local/share/openskilld/git/.store/skills-4017dc2f/copies/491e978d37c64b9791c7d7668019d5a39f7f7443-266f1406736e182d.files: '600'
  .local/share/openskilld/git/.store/skills-4017dc2f/copies/491e978d37c64b9791c7d7668019d5a39f7f7443-266f1406736e182d.json: '600'
  .local/share/openskilld/git/.store/skills-4017dc2f/copies/8cb06a4b378971f278ba81ad367ceaae9a1ff084-4e9a8119f831d6b1.files: '600'
  .local/share/openskilld/git/.store/skills-4017dc2f/copies/8cb06a4b378971f278ba81ad367ceaae9a1ff084-4e9a8119f831d6b1.json: '600'
  .local/share/openskilld/imports.json: '600'
  .local/share/openskilld/installs.json: '600'
  .local/share/openskilld/overrides.json: '600'
  .local/share/openskilld/secrets.json: '600'
  .local/share/openskilld/trust.json: '600'
  .local/share/openskilld/usage.jsonl: '600'
