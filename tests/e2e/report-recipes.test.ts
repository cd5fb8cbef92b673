// Runs the shell steps of the recipes in docs/ci.md as they are written there, bar those that install.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { parse } from "yaml";
import { pythonOf } from "../../scripts/python-environments.ts";
import { ROOT } from "../../scripts/shell.ts";
import { BINARY, ENVIRONMENT } from "../support/binary.ts";
import { makeFolder } from "../support/folder.ts";

const [github, gitlab] = [...readFileSync(path.join(ROOT, "docs", "ci.md"), "utf8").matchAll(/```yaml\n([^]*?)```/g)]
  .map(([, text]) => parse(text));

const COMMANDS = `pytest() { "$PYTHON" -B -m pytest "$@"; }; testimony() { "$BINARY" "$@"; }`;
const OLD_FAILURE = "def test_old():\n    assert 1 == 2\n\n\n";

const SERVICES = {
  GitHub: {
    steps: github.jobs.test.steps.filter(({ name, run }) => run && !name.startsWith("Install")),
    variables: (job: number, commit: string, branch: string, folder) => ({
      GITHUB_ACTIONS: "true",
      GITHUB_RUN_ID: String(job),
      GITHUB_REPOSITORY: "team/shop",
      GITHUB_SHA: commit,
      GITHUB_STEP_SUMMARY: folder.path("summary.md"),
      RUN: `github-${job}-1`,
      ...(branch === "main" ? { GITHUB_REF_NAME: branch } : { GITHUB_HEAD_REF: branch, GITHUB_BASE_REF: "main" }),
    }),
  },
  GitLab: {
    steps: [{ run: gitlab.test.script.join("\n") }],
    variables: (job: number, commit: string, branch: string) => ({
      GITLAB_CI: "true",
      CI_JOB_ID: String(job),
      CI_PROJECT_PATH: "team/shop",
      CI_COMMIT_SHA: commit,
      ...(branch === "main"
        ? { CI_COMMIT_BRANCH: branch }
        : { CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: branch, CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main" }),
    }),
  },
};

for (const [service, { steps, variables }] of Object.entries(SERVICES)) {
  const name = `the ${service} recipe excuses an inherited failure, blocks a regression, and reports both`;
  Deno.test({ name, ignore: process.platform === "win32" }, () => {
    using folder = makeFolder();
    folder.git("init", "-q", "--initial-branch=main");
    let job = 0;

    function pipeline(branch: string, total: number) {
      folder.write({ "test_cart.py": `${OLD_FAILURE}def test_total():\n    assert ${total} == 775\n` });
      folder.git("checkout", "-q", "-B", branch);
      folder.git("add", "test_cart.py");
      folder.git("commit", "-q", "--allow-empty", "-m", "Change");
      rmSync(folder.path("report.html"), { force: true });
      const ci = variables(++job, folder.git("rev-parse", "HEAD"), branch, folder);
      const options = { cwd: folder.root, env: { ...ENVIRONMENT, ...ci, BINARY, PYTHON: pythonOf("pytest9") } };
      let [code, log] = [0, ""];
      for (const step of steps) {
        if (code !== 0 && !step.if) continue;
        const { status, stdout, stderr } = spawnSync("bash", ["-ec", `${COMMANDS}\n${step.run}`], options);
        code ||= status;
        log += `${stdout}${stderr}`;
      }
      return { code, log, page: folder.read("report.html") };
    }

    assert.equal(pipeline("main", 775).code, 1, "with no baseline, every failure counts");
    const harmless = pipeline("feature", 775);
    assert.equal(harmless.code, 0, harmless.log);
    assert.match(harmless.page, /Gate passed/);
    const harmful = pipeline("feature", 525);
    assert.equal(harmful.code, 1, harmful.log);
    assert.match(harmful.page, /Gate blocked/);
    assert.match(harmful.page, /"kind":"regression"[^]*"history":/);
    if (service !== "GitHub") return;
    assert.match(harmful.log, /^::error file=test_cart.py,line=6,[^]*^::warning file=test_cart.py,line=2,/m);
    assert.match(folder.read("summary.md"), /Gate blocked[^]*Regressions \(1\)/);
  });
}
