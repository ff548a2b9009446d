# An example of every key. Copy what you need to ~/.config/openskilld/config.yaml; all of it is optional.
# Edits apply to the next request.

# The most characters that the whole block may have, instructions and notices included.
budget: 30000

# xml, agentskills, markdown, anthropic-tool, openai-tool or openai-responses-tool.
format: xml

sources:
  # More folders of skills, at the lowest priority. A later one beats an earlier one.
  extra: [~/team-skills]
  # The few skills that come with openskilld.
  bundled: true
  # Git repositories of skills. Give `ref` a commit to pin one, or `refresh` to follow a branch.
  # git:
  #   - {url: "https://git.example.com/team/skills.git", ref: main, path: skills, refresh: 6h}
  #   - {url: acme/skills, skills: [deploy, "review-*"]}

# One entry a skill, under its name or its `skillKey`.
skills:
  github:
    enabled: true
    # Listed first, and with its whole description.
    pin: true
    # Where several skills have this name, the one in this folder wins.
    prefer: ~/team-skills/github
    # Replaces the description in the skill's file.
    description: Work with issues and pull requests. Use when the user mentions GitHub.
    # These meet the skill's `requires.env`. Only `openskilld exec github -- ...` sees the values.
    env: {GH_HOST: github.example.com}
    # The value of the variable that the skill names as its `primaryEnv`.
    # api_key: ...
    # These recipes replace the skill's own for the binaries that they provide.
    install:
      - {kind: apt, package: gh, bins: [gh]}

# What a skill's `requires.config` paths look up, such as `browser.enabled`.
settings:
  browser: {enabled: true}

# Choose one with `--profile reviewer`, or `profile=reviewer` on the socket.
profiles:
  reviewer:
    # Leave `allow` out for every skill; [] means none. Both lists take globs.
    allow: [pdf, docx]
    deny: []
    budget: 8000
    format: markdown
    # Where an agent in a container finds these folders.
    path_map: {~/.agents/skills: /skills}

# Choices for one repository, by its top folder.
projects:
  ~/src/reports:
    profile: reviewer
    skills:
      pdf: {enabled: true, pin: true}

install:
  # Install missing tools unasked where that runs none of their code and needs no root.
  auto: true
  # Other rootless installers that may run unasked, such as brew.
  also: []
  # The disk that unasked installs may take in all.
  max_size: 2 GB

search:
  # What finds skills by meaning: english, multilingual, a model's name on Hugging Face, a folder, or none.
  model: english

daemon:
  # A connected agent that finds no daemon starts one, which leaves after an idle half hour.
  on_demand: true
