// Which earlier tests, or which imports, make a test fail, and which it cannot pass without.
import { parseNodeId } from "../../model/node-id.ts";
import { isFailing } from "../../model/run.ts";
import { plural } from "../../model/text.ts";
import { someOf } from "../../sources/reports/wording.ts";
import { filesOf } from "../experiment.ts";
import { commandFor } from "./command.ts";
import type { Verdict } from "./finding.ts";
import type { Setup } from "./lab.ts";
import { minimise } from "./minimise.ts";
import { ALONE, type Subject, Unsteady } from "./subject.ts";

/** Running the test after every few others finds the polluter in two or three runs, where halving takes ten. */
const PROBES = 40;
const PROBE_MS = 2000;
/** The part of the remaining time that one look for tests that a test needs may take. */
const SUPPORT_SHARE = 0.1;

type Order = Required<Pick<Setup, "label" | "before" | "imports">>;

/** As in the recorded run: every file imported, and first the tests that the same worker ran before this one. */
export function recordedOrder({ target: { run, importedBefore }, test, recorded }: Subject): Order {
  const ids = run.tests.map(({ id }) => id);
  const earlier = run.tests.slice(0, Math.max(0, ids.indexOf(test)));
  const before = earlier.filter(({ id, worker }) => worker === recorded?.worker && id.includes("::"));
  const imports = importedBefore ? [...importedBefore, test] : filesOf(ids);
  return { label: "in the recorded order", before: before.map(({ id }) => id), imports };
}

/** The test's own file is imported in any case. */
export function isMoreThanAlone({ before, imports }: Order): boolean {
  return before.length > 0 || imports.length > 1;
}

/** `suspects` are tests to run first, and files to import. */
export function after(suspects: string[]): Setup {
  const isTest = (id: string): boolean => parseNodeId(id).scopes.length > 0;
  const [before, imports] = [suspects.filter(isTest), suspects.filter((id) => !isTest(id))];
  const span = suspects.length > 2 ? `${suspects.length} suspects, up to ${suspects.at(-1)}` : suspects.join(" and ");
  return suspects.length === 0 ? ALONE : { label: `after ${span}`, before, imports };
}

/** Only a guess, since the test's own earlier runs may hide or cause its failure. */
async function probeFor(subject: Subject, suspects: string[]): Promise<string | undefined> {
  const { test, lab, target, recorded } = subject;
  const probes = Math.min(PROBES, Math.floor(PROBE_MS / Math.max(recorded?.duration_ms ?? 0, 1)));
  if (suspects.length < 4 || probes < 4) return undefined;
  while (suspects.length > 1) {
    const size = Math.ceil(suspects.length / probes);
    const chunks = [...Map.groupBy(suspects, (_, at) => Math.floor(at / size)).values()];
    const before = chunks.flatMap((chunk) => [...chunk, test]).slice(0, -1);
    const label = `between each ${size} of ${suspects.length} earlier tests`;
    const { tests } = await lab.observe([test], target, { label, before, probing: true }, 0);
    const own = tests.filter(({ id }) => id === test || id.startsWith(`${test} #`));
    suspects = chunks[own.findIndex(isFailing)] ?? [];
  }
  return suspects[0];
}

/** The first run with the suspects counts as a confirmation only if they were not chosen for failing it. */
async function confirmed(subject: Subject, suspects: string[], { firstCounts = false } = {}): Promise<Verdict> {
  const { confirmations } = subject.lab.limits;
  subject.narrowed = `It fails after ${someOf(suspects)}, which was not confirmed.`;
  const setup = after(suspects);
  await subject.confirm(setup, confirmations - Number(firstCounts));
  for (const suspect of suspects) {
    const without = after(suspects.filter((other) => other !== suspect));
    // The first run alone was made before anything was known, so it counts.
    const { outcome } = await subject.confirm(without, confirmations - Number(without === ALONE));
    if (outcome === "fails") throw new Unsteady(without);
  }
  const cause = setup.before?.length ? `after ${someOf(suspects)}` : `once ${someOf(suspects)} has been imported`;
  const summary = `It passes alone, and fails ${cause}.`;
  const reproduce = commandFor(subject, setup);
  return { verdict: "order_dependent", summary, polluters: suspects, runs: subject.tally(setup), reproduce };
}

/** Null where it does not fail in the recorded order. `known` are the polluters of other tests, which are tried first. */
export async function orderDependence(subject: Subject, known: string[][]): Promise<Verdict | null> {
  const order = recordedOrder(subject);
  const fails = async (suspects: string[]): Promise<boolean> =>
    (await subject.see(after(suspects))).outcome === "fails";
  /** A test may be blamed for no more than being in a file whose import does the harm. */
  const blame = async (suspects: string[]): Promise<Verdict> => {
    const files = filesOf(suspects).filter((file) => file !== parseNodeId(subject.test).file);
    return await confirmed(subject, files.length > 0 && await fails(files) ? files : suspects);
  };
  if (!isMoreThanAlone(order)) return null;
  subject.narrowed = `It does not fail like this alone. ${plural(order.before.length, "test")} ran before it.`;

  for (const suspects of known.filter((set) => set.length === 1 && order.before.includes(set[0] ?? ""))) {
    if (await fails(suspects)) return await confirmed(subject, suspects);
  }
  const guess = await probeFor(subject, order.before);
  if (guess && await fails([guess])) {
    // Unless it failed at the very first probe, it has passed with every file imported.
    return await (guess === order.before[0] ? blame([guess]) : confirmed(subject, [guess], { firstCounts: true }));
  }
  if ((await subject.see(order)).outcome !== "fails") return null;

  const byTestsAlone = order.before.length > 0 && await fails(order.before);
  const suspects = await minimise(byTestsAlone ? order.before : [...order.imports, ...order.before], {
    fails,
    narrowed: (left) =>
      subject.narrowed = `It fails in the recorded order. The last polluter is one of ${someOf(left)}.`,
  });
  if (!await fails(suspects)) throw new Unsteady(order);
  return await blame(suspects);
}

/**
 * A test that needs what earlier ones leave behind fails alone in every version, which says nothing about the base.
 * Gives the setup in which it passes on the base and fails on the user's tree, if there is one.
 */
export async function supportOn(subject: Subject, { code, label }: Setup): Promise<Setup | null> {
  const { lab, target: { run }, test } = subject;
  const order = recordedOrder(subject);
  if ((run.duration_ms ?? 0) / 1000 > lab.secondsLeft * SUPPORT_SHARE) {
    order.imports = filesOf([test]);
    order.before = order.before.filter((id) => order.imports.includes(parseNodeId(id).file));
  }
  const passesOnBase = async (setup: Setup): Promise<boolean> =>
    (await subject.seeAlone({ ...setup, code, label: `${label}, ${setup.label}` })).outcome === "passes";
  if (!isMoreThanAlone(order) || !await passesOnBase(order)) return null;
  subject.narrowed = "It fails alone on the base too, but passes there in the recorded order.";
  const needed = await minimise([...order.imports, ...order.before], { fails: (tests) => passesOnBase(after(tests)) });
  for (const setup of [after(needed), order]) if ((await subject.seeAlone(setup)).result) return setup;
  return null;
}
