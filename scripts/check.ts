import { globSync } from "tinyglobby";
import { prepareEnvironment, pythonOf } from "./python-environments.ts";
import { DENO, fail, ROOT, succeeds } from "./shell.ts";

await prepareEnvironment("lint");
const python = pythonOf("lint");
const embeddedPython = globSync("src/**/*.py", { cwd: ROOT });

const checks: [string, string[]][] = [
  [DENO, ["fmt", "--check", "--quiet"]],
  [DENO, ["lint", "--quiet"]],
  [DENO, ["check", "--quiet", "main.ts", "src", "scripts"]],
  [DENO, ["run", "-A", "scripts/reference/write.ts", "--check"]],
  [python, ["-m", "ruff", "format", "--check", "--quiet"]],
  [python, ["-m", "ruff", "check", "--quiet"]],
];
if (embeddedPython.length > 0) checks.push([python, ["-m", "mypy", "--strict", ...embeddedPython]]);

const failed = checks.filter(([command, args]) => !succeeds(command, args));
if (failed.length > 0) fail(`Failed: ${failed.map(([, args]) => args.slice(0, 3).join(" ")).join("; ")}`);
