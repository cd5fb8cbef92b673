// Which project, branch and variant a question is about, where the caller leaves that open.
import { ExpectedError } from "../model/errors.ts";
import { USUAL_TRUNKS } from "./ci.ts";
import { newestRuns, type Scope, selectRuns, type StoredRun, windowEndingAt, withPastOf } from "./runs.ts";
import type { Sql } from "./storage/engine.ts";
import { surroundingsOf } from "./surroundings.ts";

const CHOICES_SHOWN = 20;

async function distinct(sql: Sql, column: keyof Scope, within: Partial<Scope>): Promise<string[]> {
  const conditions = ["1 = 1", ...Object.keys(within).map((key) => `${key} = ?`)].join(" AND ");
  const rows = await sql.query<{ label: string }>(
    `SELECT DISTINCT ${column} AS label FROM runs WHERE ${conditions} ORDER BY label`,
    Object.values(within),
  );
  return rows.map(({ label }) => label);
}

/** The only one there is, else the one that is `preferred`. */
async function choose(
  sql: Sql,
  column: keyof Scope,
  within: Partial<Scope>,
  preferred: () => Promise<string>,
): Promise<string> {
  const choices = await distinct(sql, column, within);
  if (choices.length <= 1) return choices[0] ?? "";
  const choice = await preferred();
  if (choices.includes(choice)) return choice;
  const listed = choices.slice(0, CHOICES_SHOWN).join(", ") + (choices.length > CHOICES_SHOWN ? ", ..." : "");
  throw new ExpectedError("UsageError", `Name the ${column} (--${column}). The ledger has: ${listed}.`);
}

export async function chooseBranch(sql: Sql, given: Partial<Scope>, cwd: string): Promise<Omit<Scope, "variant">> {
  const project = given.project ?? await choose(sql, "project", {}, async () => (await surroundingsOf(cwd)).project);
  const branch = given.branch ??
    await choose(sql, "branch", { project }, async () => (await surroundingsOf(cwd)).branch);
  return { project, branch };
}

export async function chooseScope(sql: Sql, given: Partial<Scope>, cwd: string): Promise<Scope> {
  const within = await chooseBranch(sql, given, cwd);
  const plain = { ...within, variant: given.variant ?? "" };
  if (given.variant !== undefined || (await newestRuns(sql, plain, { limit: 1 })).length > 0) return plain;
  return { ...within, variant: await choose(sql, "variant", within, () => Promise.resolve("")) };
}

export function describeScope({ project, branch, variant }: Scope): string {
  return [project, branch, variant].filter(Boolean).join(" / ");
}

/** The branch that work is merged into, by its usual names. */
export async function trunkOf(sql: Sql, project: string): Promise<string | undefined> {
  for (const branch of USUAL_TRUNKS) {
    if ((await newestRuns(sql, { project, branch }, { limit: 1 })).length > 0) return branch;
  }
  return undefined;
}

/** The history that belongs to a working folder, for a run that is not in the ledger. Null where there is none. */
async function scopeOfFolder(sql: Sql, folder: string): Promise<Scope | null> {
  const here = await surroundingsOf(folder);
  const projects = await distinct(sql, "project", {});
  const project = projects.length === 1 ? projects[0] : projects.find((name) => name === here.project);
  if (project === undefined) return null;
  const [newest] = await selectRuns(sql, "WHERE project = ? ORDER BY ran_at DESC, id DESC LIMIT 1", [project]);
  for (const branch of [here.branch, here.ci?.target, await trunkOf(sql, project), newest?.branch]) {
    for (const variant of ["", undefined]) {
      const [run] = branch === undefined ? [] : await newestRuns(sql, { project, branch, variant }, { limit: 1 });
      if (run) return { project, branch: run.branch, variant: run.variant };
    }
  }
  return null;
}

/** The branch's newest runs, for a folder, or those up to a stored run, preceded by the trunk's. Oldest first. */
export async function pastOf(sql: Sql, from: StoredRun | string, size: number, trunk?: string): Promise<StoredRun[]> {
  const scope = typeof from === "string" ? await scopeOfFolder(sql, from) : from;
  if (!scope) return [];
  const stored = typeof from === "string" ? undefined : from;
  const own = stored
    ? await windowEndingAt(sql, stored, size)
    : (await newestRuns(sql, scope, { limit: size })).reverse();
  const branch = trunk ?? stored?.target_branch ?? await trunkOf(sql, scope.project);
  return branch === undefined ? own : await withPastOf(sql, { ...scope, branch }, own, size);
}
