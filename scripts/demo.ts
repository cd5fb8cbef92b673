// Triages the saved output of a small broken project, so it needs no Python.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { EXIT } from "../src/model/errors.ts";
import { DENO, ROOT } from "./shell.ts";

const sample = path.join(ROOT, "fixtures", "demo");
console.error("$ cd fixtures/demo && testimony triage - < pytest.log\n");
const { status } = spawnSync(DENO, ["run", "-A", path.join(ROOT, "main.ts"), "triage", "-"], {
  cwd: sample,
  input: readFileSync(path.join(sample, "pytest.log")),
  stdio: ["pipe", "inherit", "inherit"],
});
// The sample's tests are meant to fail.
process.exitCode = status === EXIT.negative ? 0 : 1;
