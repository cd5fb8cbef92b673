// What a run is filed under: the user's flags, then the CI service's variables, then git.
import { ExpectedError } from "../../model/errors.ts";
import type { Scope } from "../runs.ts";
import type { Surroundings } from "../surroundings.ts";
import { shortHash } from "./clean.ts";

export interface Labels extends Scope {
  /** Without the variant. */
  id: string;
  commit: string | null;
  dirty: boolean;
  at: string;
  atIsGiven: boolean;
  target_branch: string | null;
  shard?: { index: number; total: number };
}

export type GivenLabels = Partial<Record<"id" | "project" | "branch" | "commit" | "at" | "variant" | "shard", string>>;

/** What is known of a run that we started ourselves. */
export interface Provenance {
  id?: string;
  at?: string;
  /** The code has changed since, so the run is not of the current commit. */
  stale?: boolean;
}

const RUN_ID = /^[A-Za-z0-9][\w./+-]{0,127}$/;
const MAX_LABEL_BYTES = 512;
const MAX_SHARDS = 1000;
const INSTANT = /^(\d{4}-\d\d-\d\d)T(\d\d:\d\d)(:\d\d)?(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)$/i;

function usage(message: string): ExpectedError {
  return new ExpectedError("UsageError", message);
}

/** In UTC with nine fraction digits, which sorts as text. Null for anything but a real instant with its offset. */
function canonicalInstant(text: string): string | null {
  const [, day, minute, second = ":00", fraction = "", offset = ""] = INSTANT.exec(text) ?? [];
  const time = Date.parse(`${day}T${minute}${second}${offset.toUpperCase()}`);
  // Date.parse takes 30 February for a day in March.
  if (!day || Number.isNaN(time) || !new Date(`${day}T00:00:00Z`).toISOString().startsWith(day)) return null;
  const utc = new Date(time).toISOString();
  return /^\d{4}-/.test(utc) ? `${utc.slice(0, 19)}.${fraction.padEnd(9, "0")}Z` : null;
}

export function instantOf(text: string, flag: string): string {
  const instant = canonicalInstant(text);
  if (instant) return instant;
  throw usage(`${flag} ${text} is not an instant. Write it with its offset, as in 2026-10-30T12:00:00Z.`);
}

function shardOf(text: string): Labels["shard"] {
  const [index = 0, total = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= total && total <= MAX_SHARDS) return { index, total };
  throw usage(`--shard ${text} is not valid. Write I/N, counting from 1, as in 2/4. N is at most ${MAX_SHARDS}.`);
}

function checked(name: string, value: string): string {
  if (value.trim() !== "" && new TextEncoder().encode(value).length <= MAX_LABEL_BYTES && !/\p{Cc}/u.test(value)) {
    return value;
  }
  throw usage(`--${name} must have 1 to ${MAX_LABEL_BYTES} bytes and no control character.`);
}

/** Outside CI nothing names a run, so its id comes from what it is: the same reports give the same id. */
function defaultId(here: Surroundings, labels: Omit<Labels, "id">, digest: string, source: Provenance): string {
  const { project, branch, commit, shard } = labels;
  const fromCi = shard ? here.ci?.pipeline : here.ci?.job;
  if (fromCi) {
    const id = fromCi.replace(/[^\w./+-]+/g, "-");
    return id.length <= 128 ? id : `${id.slice(0, 100)}-${shortHash(id)}`;
  }
  if (source.id && !shard) return source.id;
  if (shard && commit === null) throw usage("Give every shard of a run the same --id.");
  const hash = shortHash(
    JSON.stringify([project, branch, commit, shard ? shard.total : digest, labels.atIsGiven && !shard && labels.at]),
  );
  return `${commit?.match(/^[0-9a-f]{7}/)?.[0] ?? "run"}-${hash.slice(0, 10)}`;
}

/** A report's time defaults to now, since its own timestamp can be that of a cached task from long ago. */
export function labelsOf(given: GivenLabels, here: Surroundings, digest: string, source: Provenance = {}): Labels {
  if (given.id !== undefined && !RUN_ID.test(given.id)) {
    throw usage("--id must have 1 to 128 letters, digits or ._/+- and start with a letter or digit.");
  }
  const commit = given.commit ?? here.commit;
  const labels = {
    project: checked("project", given.project ?? here.project),
    branch: checked("branch", given.branch ?? here.branch),
    variant: given.variant === undefined ? "" : checked("variant", given.variant),
    commit: commit === null ? null : checked("commit", commit),
    dirty: here.dirty || source.stale === true,
    at: instantOf(given.at ?? source.at ?? new Date().toISOString(), "--at"),
    atIsGiven: given.at !== undefined,
    target_branch: here.ci?.target ?? null,
    shard: given.shard === undefined ? undefined : shardOf(given.shard),
  };
  return { ...labels, id: given.id ?? defaultId(here, labels, digest, source) };
}

export function fullIdOf({ id, variant }: Labels): string {
  return variant ? `${id}+${variant}` : id;
}
