// Runs a project from fixtures/broken in a scratch folder, and keeps its reports in fixtures/recorded.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir, hostname, tmpdir, userInfo } from "node:os";
import path from "node:path";
import process from "node:process";
import { fail, mustRun, ROOT } from "../shell.ts";

export interface Project {
  install?: string;
  /** Shell commands, which write their reports into `$OUT`. The tests are meant to fail. */
  commands: string[];
}

function record(name: string, { install, commands }: Project): void {
  const scratch = mkdtempSync(path.join(tmpdir(), "record-"));
  const [cwd, out] = [path.join(scratch, "shop"), path.join(scratch, "out")];
  const target = path.join(ROOT, "fixtures", "recorded", name);
  cpSync(path.join(ROOT, "fixtures", "broken", name), cwd, { recursive: true });
  for (const folder of [out, target]) mkdirSync(folder, { recursive: true });
  if (install) mustRun("sh", ["-c", install], { cwd });
  for (const command of commands) {
    spawnSync("sh", ["-c", command], { cwd, env: { ...process.env, OUT: out }, stdio: "inherit" });
  }
  for (const file of readdirSync(out)) {
    const neutral = readFileSync(path.join(out, file), "utf8")
      .replaceAll(scratch, "/home/dev")
      .replaceAll(`${homedir()}/`, "/home/dev/")
      .replaceAll(`="${hostname()}"`, '="workstation"')
      .replaceAll(` user="${userInfo().username}"`, ' user="dev"');
    writeFileSync(path.join(target, file), neutral);
  }
  rmSync(scratch, { recursive: true });
}

/** Records the projects that the command line names, or else all of them. */
export function recordProjects(projects: Record<string, Project>): void {
  const asked = process.argv.slice(2);
  for (const name of asked.length > 0 ? asked : Object.keys(projects)) {
    record(name, projects[name] ?? fail(`There is no project called ${name}.`));
  }
}
