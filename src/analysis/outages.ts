// A file that does not load, or a failed hook, is reported as one failure while its tests vanish or are skipped. That
// is neither a new failing test nor tests removed.
import { parseNodeId } from "../model/node-id.ts";
import { isFailing, type TestResult } from "../model/run.ts";
import { unqualifiedId } from "./identity.ts";
import { isScript } from "./matching.ts";

const DEEPEST_TITLE = 10;

export interface Outage {
  entry: TestResult;
  /** The tests that it kept from running, as the other run has them. */
  displaced: TestResult[];
}

/** A run that may have outages, against another. */
interface Sides {
  pairs: [own: TestResult, other: TestResult][];
  onlyOwn: TestResult[];
  onlyOther: TestResult[];
  /** Takes a vanished test whose file is unknown to be in one that did not load: enough to blame, not to acquit. */
  suspicious?: boolean;
}

/** Whatever holds a test, by each name that a failure of the whole may have. */
function scopesOf(test: TestResult): string[] {
  const id = unqualifiedId(test);
  const titles = id.split(" > ", DEEPEST_TITLE);
  const enclosing = titles.slice(0, -1).map((_, index) => titles.slice(0, index + 1).join(" > "));
  const { file } = parseNodeId(id);
  return [...enclosing.reverse(), test.class_name, test.suite, file === id ? undefined : file, test.file]
    .filter((scope): scope is string => !!scope);
}

function isLoadFailure(test: TestResult): boolean {
  return test.failure?.phase === "collect" || isScript(test.name);
}

/** What runners call the failure of a hook: nothing, the class, or one of these. */
const HOOK_NAME =
  /^(?:initializationError|executionError|classMethod|setUp(?:Class|Module)\b.*|TestMain|\(unnamed\))?$|"before (?:all|each)" hook/;

function isOutsideTests(test: TestResult): boolean {
  return isLoadFailure(test) || HOOK_NAME.test(test.name) || [test.class_name, test.suite].includes(test.name);
}

function byScope(outages: Outage[], scopesOfEntry: (entry: TestResult) => (string | undefined)[]): Map<string, Outage> {
  return new Map(
    outages.flatMap((outage) =>
      scopesOfEntry(outage.entry).flatMap((scope) => scope ? [[scope, outage] as const] : [])
    ),
  );
}

export function outagesOf({ pairs, onlyOwn, onlyOther, suspicious }: Sides): Outage[] {
  const outages: Outage[] = onlyOwn.filter(isFailing).map((entry) => ({ entry, displaced: [] }));
  if (outages.length === 0) return [];
  const skipped = pairs.flatMap(([own, other]) =>
    own.status === "skipped" && other.status !== "skipped" ? [other] : []
  );
  if (onlyOther.length + skipped.length === 0) return [];

  // An entry named after a scope stands for it. Any other error does so only if nothing else in its scope ran.
  const named = byScope(outages, (entry) => [unqualifiedId(entry)]);
  const errors = outages.filter(({ entry }) =>
    entry.status === "error" || /"before (?:all|each)" hook/.test(entry.name)
  );
  const emptied = byScope(
    errors,
    (entry) => isLoadFailure(entry) ? [entry.file] : [entry.class_name, entry.suite, entry.file],
  );
  for (const [own, other] of emptied.size > 0 ? pairs : []) {
    if (own.status !== "skipped") scopesOf(other).forEach((scope) => emptied.delete(scope));
  }
  const unloaded = suspicious ? outages.find(({ entry }) => isLoadFailure(entry)) : undefined;
  [...onlyOther, ...skipped].forEach((test, index) => {
    const scopes = scopesOf(test);
    // An ordinary test that had an error and was replaced by another has not been mended.
    const explains = (outage: Outage | undefined): Outage | undefined =>
      outage && (suspicious || index >= onlyOther.length || isOutsideTests(outage.entry)) ? outage : undefined;
    const outage = scopes.map((scope) => named.get(scope) ?? explains(emptied.get(scope))).find(Boolean);
    const vanishedWithoutFile = index < onlyOther.length && !test.file && !scopes.some((scope) => /[/.]/.test(scope));
    (outage ?? (vanishedWithoutFile ? unloaded : undefined))?.displaced.push(test);
  });
  return outages.filter(({ displaced }) => displaced.length > 0);
}
