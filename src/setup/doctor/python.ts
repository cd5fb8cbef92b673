// Whether testimony can start the project's pytest. No test is collected or run.
import { codeOf, isExpected, messageOf } from "../../model/errors.ts";
import { firstLine } from "../../model/text.ts";
import { type Launcher, launcherFor } from "../../pytest/launcher.ts";
import type { Project } from "../../pytest/project.ts";
import { runProcess } from "../../system/process.ts";
import { type Check, flaw, flawFrom, ok } from "./check.ts";

const OLDEST_PYTEST = 7;
const PATIENCE_MS = 60_000;
const NAME_ANOTHER = "name another Python as pytest.interpreter in testimony.yaml";

type Answer = { version: string } | { complaint: string };

async function askVersion(launcher: Launcher, args: string[], cwd: string, signal?: AbortSignal): Promise<Answer> {
  try {
    const options = { cwd, env: launcher.env, timeoutMs: PATIENCE_MS, signal };
    const { exitCode, timedOut, stdout, stderr } = await runProcess(launcher.program, args, options);
    const output = `${stdout}\n${stderr}`.trim();
    const version = /\b(?:Python|pytest)(?: version)? (\d+\.\d+\S{0,40})/.exec(output)?.[1];
    if (exitCode === 0 && version) return { version };
    if (timedOut) return { complaint: `no answer in ${PATIENCE_MS / 1000} s` };
    return { complaint: firstLine(output.slice(output.lastIndexOf("\n") + 1)) || `exit code ${exitCode}` };
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    return { complaint: messageOf(error) };
  }
}

function pytestVersion(version: string, upgrade: string): Check {
  return parseInt(version) >= OLDEST_PYTEST ? ok("pytest", `pytest ${version}`) : flaw(
    "pytest",
    "warning",
    `pytest ${version} is older than ${OLDEST_PYTEST}, the oldest that testimony is tested with.`,
    upgrade,
  );
}

async function checkWrapper(launcher: Launcher, { root, settings }: Project, signal?: AbortSignal): Promise<Check[]> {
  const command = settings.command ?? [];
  const answer = await askVersion(launcher, [...command.slice(1), "--version"], root, signal);
  return [
    ok("interpreter", `Left to the command \`${command.join(" ")}\``),
    "version" in answer ? pytestVersion(answer.version, "Upgrade pytest where that command runs.") : flaw(
      "pytest",
      "problem",
      `\`${command.join(" ")} --version\` failed: ${answer.complaint}`,
      "Correct pytest.command in testimony.yaml.",
    ),
  ];
}

async function checkInterpreter(launcher: Launcher, { root }: Project, signal?: AbortSignal): Promise<Check[]> {
  const { program } = launcher;
  const python = await askVersion(launcher, ["--version"], root, signal);
  if ("complaint" in python) {
    const fix = `Create the virtual environment again, or ${NAME_ANOTHER}.`;
    return [flaw("interpreter", "problem", `${program} does not start: ${python.complaint}`, fix)];
  }
  const probe = ["-B", "-c", "import pytest; print('pytest', pytest.__version__)"];
  const pytest = await askVersion(launcher, probe, root, signal);
  const install = `Run \`${program} -m pip install --upgrade pytest\`, or ${NAME_ANOTHER}.`;
  return [
    ok("interpreter", `Python ${python.version} at ${program}`),
    "version" in pytest
      ? pytestVersion(pytest.version, install)
      : flaw("pytest", "problem", `This Python cannot import pytest: ${pytest.complaint}`, install),
  ];
}

export async function checkPython(project: Project, interpreter?: string, signal?: AbortSignal): Promise<Check[]> {
  try {
    const launcher = await launcherFor(project, interpreter);
    return await (launcher.wrapped ? checkWrapper : checkInterpreter)(launcher, project, signal);
  } catch (error) {
    if (!isExpected(error, "InterpreterNotFoundError")) throw error;
    return [flawFrom("interpreter", "problem", error.message, `Create a .venv with pytest, or ${NAME_ANOTHER}.`)];
  }
}
