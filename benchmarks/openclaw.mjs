// Times OpenClaw's own skill loader, which no command of its exposes.
// Usage: node openclaw.mjs PACKAGE_FOLDER WORKSPACE cold|all
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";

const [folder, workspace, mode] = process.argv.slice(2);

// The bundler hashes file names and shortens exports, but functions keep their names.
async function internal(filePrefix, name) {
  for (const file of readdirSync(`${folder}/dist`).filter((each) => each.startsWith(filePrefix))) {
    const found = Object.values(await import(`${folder}/dist/${file}`)).find((each) => each?.name === name);
    if (found) return found;
  }
  throw new Error(`${name} is not in this version of OpenClaw`);
}

async function middle(runs, job, between = async () => {}) {
  const times = [];
  while (times.length < runs) {
    await between();
    const began = performance.now();
    await job(times.length);
    times.push(performance.now() - began);
  }
  return times.sort((a, b) => a - b)[runs >> 1];
}

// By default it loads only 200 skills a source and gives them a smaller budget.
const limits = { maxCandidatesPerRoot: 1e6, maxSkillsLoadedPerSource: 1e6, maxSkillsPromptChars: 30000 };
const config = { plugins: { enabled: false }, skills: { limits } };
process.env.OPENCLAW_BUNDLED_SKILLS_DIR = `${process.env.HOME}/no-bundled-skills`;

const buildSnapshot = await internal("workspace-skill-prompt-", "buildSkillSnapshot");
const result = { characters: (await buildSnapshot(workspace, { config })).prompt.length };

if (mode === "all") {
  result.warm = await middle(11, () => buildSnapshot(workspace, { config }));
  const visible = (await internal("workspace-skill-loader-", "loadVisibleSkills"))(workspace, { config });
  result.names = visible.map((entry) => entry.skill.name);

  const forSession = await internal("session-snapshot-", "resolveReusableWorkspaceSkillSnapshot");
  const version = async (watch) => (await forSession({ workspaceDir: workspace, config, watch })).snapshotVersion;
  await version(true);
  for (let busy = Infinity; busy > 20_000; ) {
    const before = process.cpuUsage();
    await pause(1000); // until its watcher has finished starting
    const used = process.cpuUsage(before);
    busy = used.user + used.system;
  }
  const file = visible[0].skill.filePath;
  const original = readFileSync(file, "utf8");
  let seen;
  const settle = async () => {
    await pause(800);
    seen = await version(true);
  };
  const edit = async (run) => {
    writeFileSync(file, `${original}\nEdit ${run}\n`);
    while ((await version(false)) === seen) await pause(5);
  };
  result.edit = await middle(3, edit, settle);
  writeFileSync(file, original);
  result.memory = process.resourceUsage().maxRSS / 1024;
}
process.stdout.write(`\n${JSON.stringify(result)}\n`, () => process.exit());
