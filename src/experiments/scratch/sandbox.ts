// Runs experiments in a scratch copy with the project's own interpreter, and says when one cannot be trusted.
import { randomUUID } from "node:crypto";
import { mkdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { isExpected } from "../../model/errors.ts";
import type { Work } from "../../model/progress.ts";
import type { Launcher } from "../../pytest/launcher.ts";
import type { Project } from "../../pytest/project.ts";
import { runPytest } from "../../pytest/runner.ts";
import { readNotes, withPlan } from "../../sources/failures/circumstances.ts";
import { isFile, withTemporaryFolder } from "../../system/files.ts";
import type { Environment } from "../../system/process.ts";
import { type ExperimentOutcome, type ExperimentRequest, runExperiment } from "../experiment.ts";
import SITE from "../python/sitecustomize.py" with { type: "text" };
import PROBE from "../python/testimony_probe.py" with { type: "text" };
import PLUGIN from "../python/testimony_scratch.py" with { type: "text" };
import type { Version } from "./content.ts";
import type { ScratchCopy } from "./copy.ts";

/** No verdict can be given, for the reason in the message. */
export class Undetermined extends Error {}

export type Trial = Pick<ExperimentRequest, "tests" | "files" | "args" | "env" | "timeoutSeconds" | "stopAt">;

export interface TrialOutcome extends ExperimentOutcome {
  /** A child process that an editable install may have led to the user's tree, unseen. */
  unguarded?: string;
}

interface Note {
  guarded?: true;
  unguarded?: string;
  read?: string;
  wrote?: string;
  touched?: string;
  refused?: string;
  installed?: string;
  origin?: string;
}

/** In a copy, a wrapper such as `uv run` would install that copy into the user's environment. So it is asked once. */
export async function unwrapped(project: Project, launcher: Launcher, work: Work): Promise<Launcher> {
  if (!launcher.wrapped) return launcher;
  return await withTemporaryFolder(async (folder) => {
    const notes = path.join(folder, "notes.jsonl");
    const plugins = { testimony_probe: withPlan(PROBE, { notes }) };
    await runPytest(project, { launcher, args: [], plugins }, work).catch((error: unknown) => {
      if (!isExpected(error, "PytestExecutionError")) throw error;
    });
    const [found] = await readNotes<{ program: string; args: string[]; env: Environment }>(notes);
    if (found) return { ...found, args: ["-m", "pytest", ...found.args], wrapped: false };
    throw new Undetermined("pytest.command does not run a Python on this machine. Name one with `interpreter`.");
  });
}

/** Variables that name the user's tree name the copy instead, and none leads git back to the user's repository. */
function movedEnvironment(env: Environment, copy: ScratchCopy): Environment {
  const { original } = copy;
  const moved = (value: string): string =>
    value.split(original).reduce((text, rest) => {
      const tail = /^(?:[\\/][^:;\s"']*)?(?![\w.-])/.exec(rest)?.[0];
      const stays = tail === undefined || copy.moved(original + tail) === original + tail;
      return text + (stays ? original : copy.top) + rest;
    });
  const kept = Object.entries(env).filter(([name]) => !/^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/.test(name));
  return Object.fromEntries(kept.map(([name, value]) => [name, name === "HOME" ? value : value && moved(value)]));
}

export class Sandbox {
  readonly #suffix = `x${randomUUID().slice(0, 8)}`;

  constructor(readonly project: Project, readonly launcher: Launcher, readonly copy: ScratchCopy) {}

  /** By the name under which each is imported, with the end of the path that it would have if it were installed. */
  async #changedModules(version: Version): Promise<Record<string, string>> {
    const modules: [string, string][] = [];
    for (const file of [...version.keys()].filter((each) => each.endsWith(".py"))) {
      const parts = file.split("/");
      const isPackage = (depth: number): Promise<boolean> =>
        isFile(path.join(this.copy.original, ...parts.slice(0, depth), "__init__.py"));
      let start = parts.length - 1;
      while (start > 0 && await isPackage(start)) start--;
      // Below `src`, folders are packages with or without that file.
      if (parts.includes("src")) start = Math.min(start, parts.lastIndexOf("src") + 1);
      const tail = parts.slice(start).join("/");
      modules.push([tail.replace(/(?:\/__init__)?\.py$/, "").replaceAll("/", "."), tail]);
    }
    return Object.fromEntries(modules);
  }

  #objection(notes: Note[], version: Version): string | undefined {
    if (!notes.some(({ guarded }) => guarded)) return "This Python cannot be made to import from a scratch copy.";
    for (const { refused, wrote, read, installed, origin } of notes) {
      if (refused) return refused;
      if (wrote && !wrote.includes("__pycache__")) return `The tests write to ${wrote} in your tree by its full path.`;
      if (installed) return `${installed} is imported from ${origin}, not from the project. Install it as editable.`;
      if (read && version.size > 0 && (version.has(read) || /\.pyc?$/.test(read))) {
        return `The tests load ${read} from your tree by its full path, whatever version a scratch copy holds.`;
      }
    }
  }

  get #notes(): string {
    return path.join(this.copy.folder, "notes.jsonl");
  }

  async #request(version: Version, trial: Trial): Promise<ExperimentRequest> {
    const plan = {
      notes: this.#notes,
      original: this.copy.original,
      suffix: this.#suffix,
      changed_names: [...version.keys()].map((file) => path.basename(file)),
      changed_modules: await this.#changedModules(version),
    };
    return {
      ...trial,
      launcher: this.launcher,
      asConfigured: false,
      plugins: { testimony_scratch: withPlan(PLUGIN, plan) },
    };
  }

  /** In the user's own tree, to see whether the copy is what makes a test fail. */
  async runInPlace(trial: Trial, work: Work): Promise<ExperimentOutcome> {
    const env = { ...trial.env, PYTHONDONTWRITEBYTECODE: "1" };
    return await runExperiment(this.project, await this.#request(new Map(), { ...trial, env }), work);
  }

  /** Null where the version has none of the files. */
  async run(version: Version, trial: Trial, work: Work): Promise<TrialOutcome | null> {
    const { copy, project } = this;
    await copy.switchTo(version);
    const root = copy.moved(project.root);
    const files: string[] = [];
    for (const file of trial.files) if (await isFile(path.join(root, file))) files.push(file);
    if (files.length === 0) return null;

    const [site, notes] = [path.join(copy.folder, "site"), this.#notes];
    await rm(notes, { force: true });
    if (await mkdir(site, { recursive: true })) {
      const plan = { original: copy.original, copy: copy.top, shared: copy.shared, notes };
      await writeFile(path.join(site, "sitecustomize.py"), `${withPlan(SITE, plan)}install()\n`);
    }
    const env = movedEnvironment(this.launcher.env, copy);
    env.PYTHONPATH = [site, env.PYTHONPATH].filter(Boolean).join(path.delimiter);
    const request = { ...await this.#request(version, trial), files, launcher: { ...this.launcher, env } };
    let noted: Note[] = [];
    const outcome = await runExperiment({ ...project, root }, request, work).finally(async () => {
      noted = await readNotes<Note>(notes);
      await copy.restore(new Set(noted.flatMap(({ touched }) => touched ?? [])), work.signal);
    });
    const objection = this.#objection(noted, version);
    if (objection) throw new Undetermined(objection);
    return { ...outcome, unguarded: noted.find(({ unguarded }) => unguarded)?.unguarded };
  }
}
