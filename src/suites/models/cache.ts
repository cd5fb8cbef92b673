// The answers of simulators and judges, kept so that an unchanged conversation costs and varies less.
import path from "node:path";
import type { z } from "zod";
import { asObject } from "../../model/json.ts";
import { confine } from "../../system/confinement.ts";
import { readTextOrNull, writeAtomically } from "../../system/files.ts";
import { makeStateFolder, statePath } from "../../system/state-folder.ts";
import type { Project } from "../load/project.ts";
import { parseJson } from "../values.ts";

const VERSION = 1;

export class AnswerCache {
  readonly counts = { hits: 0, misses: 0 };

  /** With `refresh`, every answer is asked for again. */
  constructor(private readonly project: Project, private readonly refresh: boolean) {}

  /** `ask` must give a redacted answer. An entry that is damaged, or of another version, is a miss. */
  async through<T>(key: string, shape: z.ZodType<T>, ask: () => Promise<T>): Promise<T> {
    const { config: { cache }, folder, workspace } = this.project;
    if (cache?.llm === false) return await ask();
    const root = cache?.dir ? path.resolve(folder, cache.dir) : statePath(workspace.cwd, "cache");
    const file = path.join(root, "llm", `${key}.json`);
    await confine(file, workspace.confinedTo);
    const { version, answer } = asObject(this.refresh ? null : parseJson(await readTextOrNull(file) ?? ""));
    const kept = version === VERSION ? shape.safeParse(answer).data : undefined;
    this.counts[kept === undefined ? "misses" : "hits"]++;
    if (kept !== undefined) return kept;

    const fresh = await ask();
    if (!cache?.dir) await makeStateFolder(workspace.cwd, "cache");
    await writeAtomically(file, `${JSON.stringify({ version: VERSION, answer: fresh })}\n`);
    return fresh;
  }
}
