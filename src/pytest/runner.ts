// One run of a project's own pytest, with our plugin loaded from a temporary folder.
import { closeSync, createReadStream, openSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { stripAnsi } from "../formats/ansi.ts";
import { BoundedText } from "../formats/collect.ts";
import { codeOf, ExpectedError, messageOf } from "../model/errors.ts";
import type { Work } from "../model/progress.ts";
import { withTemporaryFolder } from "../system/files.ts";
import { type Environment, runProcess } from "../system/process.ts";
import { conclude, type Conclusion, type Ending } from "./conclusion.ts";
import { EventFollower } from "./events.ts";
import type { Launcher } from "./launcher.ts";
import PLUGIN from "./plugin/testimony_plugin.py" with { type: "text" };
import type { Project } from "./project.ts";
import { Session } from "./session.ts";
import { requestStacks } from "./stack-dump.ts";
import { assertUsable, runWithoutSession } from "./start-failure.ts";
import { readWrapperOutput } from "./wrapper-output.ts";

const DEFAULT_TIMEOUT_SECONDS = 30 * 60;
const PLUGIN_NAME = "testimony_plugin";
const TRANSCRIPT = "transcript.log";
const FOLLOW_MS = 250;

export interface PytestRequest {
  launcher: Launcher;
  args: string[];
  timeoutSeconds?: number;
  /** Laid over the launcher's environment. */
  env?: Environment;
  /** More plugins to load, as Python source by module name. */
  plugins?: Record<string, string>;
}

export interface PytestOutcome extends Conclusion {
  exit_code: number | null;
  timed_out: boolean;
  /** In pytest's order. Both are empty behind a wrapper that cannot load the plugin. */
  collected: string[];
  /** Also empty under xdist, whose workers do not pass it on. */
  deselected: string[];
  /** The head and tail of what pytest printed. */
  output: string;
  /** The folder into which the interpreter's packages are installed. */
  packages?: string;
  /** The modules that came from anywhere else, or are named like the project's own. */
  imported: string[];
}

interface Start {
  root: string;
  launcher: Launcher;
  timeoutSeconds: number;
  /** Where the plugin writes. */
  folder: string;
}

async function endsOf(file: string): Promise<string> {
  const text = new BoundedText();
  for await (const piece of createReadStream(file, "utf8")) text.append(piece);
  return stripAnsi(text.toString());
}

async function startAndWait({ root, launcher, timeoutSeconds, folder }: Start, work: Work): Promise<Ending> {
  const { program, args, env } = launcher;
  const transcript = path.join(folder, TRANSCRIPT);
  // A pipe would wake this process for every dot that pytest prints, which slows short tests.
  const outputDescriptor = openSync(transcript, "a");
  let stacks = "";
  work.log(`Running ${[program, ...args].join(" ")} in ${root}`);
  const { exitCode, signal, timedOut } = await runProcess(program, args, {
    cwd: root,
    env,
    tethered: true,
    signal: work.signal,
    timeoutMs: timeoutSeconds * 1000,
    outputDescriptor,
    async beforeTimeout(tree) {
      stacks = await requestStacks(folder, tree);
    },
  }).catch((error: unknown) => {
    if (codeOf(error) === undefined) throw error;
    const setting = launcher.wrapped ? "pytest.command in testimony.yaml" : "the interpreter";
    throw new ExpectedError(
      "InterpreterNotFoundError",
      `Could not start ${program} (${messageOf(error)}). Check ${setting}.`,
    );
  }).finally(() => closeSync(outputDescriptor));
  const timedOutAfter = timedOut ? timeoutSeconds : undefined;
  return { exitCode, signal, timedOutAfter, output: await endsOf(transcript), stacks };
}

async function withPlugins(launcher: Launcher, plugins: Record<string, string>, folder: string): Promise<Launcher> {
  for (const [name, source] of Object.entries(plugins)) await writeFile(path.join(folder, `${name}.py`), source);
  // An empty entry would put the current folder on the path.
  const PYTHONPATH = [folder, launcher.env.PYTHONPATH].filter(Boolean).join(path.delimiter);
  const args = [...launcher.args, ...Object.keys(plugins).flatMap((name) => ["-p", name])];
  return { ...launcher, args, env: { ...launcher.env, PYTHONPATH } };
}

function withArgs(launcher: Launcher, args: string[]): Launcher {
  return { ...launcher, args: [...launcher.args, ...args] };
}

async function follow(start: Start, work: Work): Promise<{ session: Session; ending: Ending; damaged: boolean }> {
  const session = new Session(start.root);
  using follower = new EventFollower(path.join(start.folder, "events.jsonl"), (event) => session.take(event));
  const timer = setInterval(() => {
    follower.catchUp();
    work.progress(session.progress);
  }, FOLLOW_MS);
  const ending = await startAndWait(start, work).finally(() => clearInterval(timer));
  follower.catchUp();
  return { session, ending, damaged: follower.damagedLines > 0 };
}

function concludeSession(session: Session, ending: Ending, damaged: boolean): Conclusion {
  const { run, ...rest } = conclude(session, ending);
  assertUsable(run, ending);
  if (!damaged) return { run, ...rest };
  return { run: { ...run, complete: false, warnings: [...run.warnings, "Some results could not be read."] }, ...rest };
}

/** For a process that never loaded the plugin. If it tried and failed, `again` runs without it. */
async function concludeUnheard(first: Ending, again: Start, work: Work): Promise<[Conclusion, Ending]> {
  const { launcher, folder, root } = again;
  const transcript = path.join(folder, TRANSCRIPT);
  let ending = first;
  if (launcher.wrapped && first.output.includes(`Error importing plugin "${PLUGIN_NAME}"`)) {
    await rm(transcript, { force: true });
    ending = await startAndWait(again, work);
  }
  const fromOutput = launcher.wrapped ? await readWrapperOutput(transcript, ending) : null;
  return [fromOutput ?? runWithoutSession(ending, launcher, root), ending];
}

/** Throws only where there is no run to speak of: no pytest, a usage error, a timeout before any test. */
export function runPytest(project: Project, request: PytestRequest, work: Work): Promise<PytestOutcome> {
  const { root, settings } = project;
  const timeoutSeconds = request.timeoutSeconds ?? settings.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  const bare = { ...request.launcher, env: { ...request.launcher.env, ...request.env } };
  // Verbose output names every test, also the one in which a run dies.
  const verbose = withArgs(bare, ["--verbosity=1", "-rfE", ...request.args]);

  return withTemporaryFolder(async (folder) => {
    const started = new Date();
    const plugged = await withPlugins(bare, { [PLUGIN_NAME]: PLUGIN, ...request.plugins }, folder);
    const start = { root, timeoutSeconds, folder, launcher: withArgs(plugged, request.args) };
    const { session, ending: first, damaged } = await follow(start, work);
    const [{ run, ...conclusion }, ending] = session.starts > 0
      ? [concludeSession(session, first, damaged), first]
      : await concludeUnheard(first, { ...start, launcher: verbose }, work);
    return {
      run: { root, ...run, runner: "pytest", started_at: started.toISOString(), duration_ms: Date.now() - +started },
      ...conclusion,
      exit_code: ending.exitCode,
      timed_out: ending.timedOutAfter !== undefined,
      collected: session.collected,
      deselected: session.deselected,
      output: ending.output,
      packages: session.packages,
      imported: [...session.imported],
    };
  });
}
