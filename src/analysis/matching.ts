// Finds the same test in two reports. One runner can spell a test's id differently in each format that it writes.
import type { Run, TestResult } from "../model/run.ts";
import { compareText } from "../model/text.ts";
import { moduleOf, qualifiedId, unqualifiedId } from "./identity.ts";

const SEPARATORS = /::|[\s>›»/\\.#]/;
/** Marks a key that several tests share, and so identifies none. */
const SHARED = null;
const MOST_FOLDERS = 16;

function words(...parts: (string | undefined)[]): string {
  return parts.join(" ").split(SEPARATORS).filter(Boolean).join(" ");
}

export function isScript(name: string): boolean {
  return /\.(?:[cm]?[jt]sx?|rb)$/.test(name);
}

/** The file stands before the titles, where the report names it at all. */
function scriptOf(id: string): { file: string; titles: string } | undefined {
  const end = id.search(/ [>›] /);
  return end > 0 && isScript(id.slice(0, end)) ? { file: id.slice(0, end), titles: id.slice(end) } : undefined;
}

function scriptSpellings(test: TestResult): string[] {
  const script = scriptOf(unqualifiedId(test));
  return script ? [words(script.file.split(/[\\/]/).at(-1), script.titles), words(script.titles)] : [];
}

/** The ways in which another format may spell this test, the most telling first. */
export function spellingsOf(test: TestResult): string[] {
  const id = unqualifiedId(test);
  // A JUnit report that does not say where a module's name ends gives it with dots.
  if (id.includes(".py::")) return [id, words(id.replace(".py::", "::"))];
  // Surefire counts the rows of a TestNG data provider: `adds[1, 2](3)`.
  const row = id.replace(/\]\(\d+\)$/, "]");
  return [...new Set([id, words(row), ...scriptSpellings(test), words(test.suite, test.name), words(test.name)])];
}

/** Reports differ in how much of a path or a package they give, and some give none. */
function mayBeOnePlace(left: string | undefined, right: string | undefined): boolean {
  if (!left || !right) return true;
  const [one, other] = [` ${words(left)}`, ` ${words(right)}`];
  return one.endsWith(other) || other.endsWith(one);
}

/** Whether anything speaks against two tests with a spelling in common being one. */
export function mayBeOneTest(left: TestResult, right: TestResult): boolean {
  const fileOf = (test: TestResult): string | undefined => scriptOf(unqualifiedId(test))?.file ?? test.file;
  return left.id === right.id ||
    (mayBeOnePlace(fileOf(left), fileOf(right)) && mayBeOnePlace(left.class_name, right.class_name));
}

/** Looks things up by keys that only one of them has. */
export class UniqueIndex<Item> {
  readonly #items = new Map<string, Item | typeof SHARED>();

  add(item: Item, keys: string[]): void {
    for (const key of keys) this.#items.set(key, this.#items.has(key) ? SHARED : item);
  }

  get(key: string): Item | undefined {
    return this.#items.get(key) ?? undefined;
  }
}

export interface Pairing {
  pairs: [base: TestResult, head: TestResult][];
  onlyBase: TestResult[];
  onlyHead: TestResult[];
}

function indexOf(tests: TestResult[], keysOf: (test: TestResult) => string[]): UniqueIndex<TestResult> {
  const index = new UniqueIndex<TestResult>();
  for (const test of tests) index.add(test, keysOf(test));
  return index;
}

/** Pairs the tests left over that share a key which no other test on either side has. */
function pairBy(
  pairing: Pairing,
  keysOf: (test: TestResult) => string[],
  agree: (base: TestResult, head: TestResult) => boolean = () => true,
): void {
  if (pairing.onlyBase.length === 0 || pairing.onlyHead.length === 0) return;
  const [inBase, inHead] = [indexOf(pairing.onlyBase, keysOf), indexOf(pairing.onlyHead, keysOf)];
  const taken = new Set<TestResult>();
  pairing.onlyHead = pairing.onlyHead.filter((head) => {
    for (const key of keysOf(head)) {
      const base = inHead.get(key) && inBase.get(key);
      if (!base || taken.has(base) || !agree(base, head)) continue;
      taken.add(base);
      pairing.pairs.push([base, head]);
      return false;
    }
    return true;
  });
  pairing.onlyBase = pairing.onlyBase.filter((base) => !taken.has(base));
}

/**
 * A report that names no files can only number the titles that several files share, so those are paired in order.
 * Left unpaired, one that starts to fail would pass for a new test.
 */
function pairAcrossFileless(pairing: Pairing): void {
  if (pairing.onlyBase.length === 0 || pairing.onlyHead.length === 0) return;
  const hasFile = (test: TestResult): boolean => scriptOf(unqualifiedId(test)) !== undefined;
  const baseHasFiles = pairing.onlyBase.some(hasFile);
  if (baseHasFiles === pairing.onlyHead.some(hasFile)) return;
  const titlesOf = (test: TestResult): string =>
    words((scriptOf(unqualifiedId(test))?.titles ?? unqualifiedId(test)).replace(/ #\d+$/, ""));
  const inOrder = (tests: TestResult[]): TestResult[] => tests.toSorted((a, b) => compareText(a.id, b.id));
  const inBase = Map.groupBy(inOrder(pairing.onlyBase).reverse(), titlesOf);
  const taken = new Set<TestResult>();
  pairing.onlyHead = inOrder(pairing.onlyHead).filter((head) => {
    const candidates = inBase.get(titlesOf(head)) ?? [];
    const base = candidates.at(-1);
    if (!base || !hasFile(baseHasFiles ? base : head) || !mayBeOneTest(base, head)) return true;
    candidates.pop();
    taken.add(base);
    pairing.pairs.push([base, head]);
    return false;
  });
  pairing.onlyBase = pairing.onlyBase.filter((base) => !taken.has(base));
}

/** A node id from each of its folders down, the longest first. */
function pathSuffixes({ id }: TestResult): string[] {
  const end = id.includes("::") ? id.indexOf("::") : id.length;
  const parts = id.slice(0, end).split(/[\\/]/).filter((part) => part !== "..").slice(-MOST_FOLDERS);
  return parts.map((_, index) => parts.slice(index).join("/") + id.slice(end));
}

function isOnePathLonger(left: TestResult, right: TestResult): boolean {
  const [one, other] = [pathSuffixes(left), pathSuffixes(right)];
  return one.includes(other[0] ?? "") || other.includes(one[0] ?? "");
}

function pairByExactId(base: TestResult[], head: TestResult[]): Pairing {
  const pairs: Pairing["pairs"] = [];
  // Most runs list their tests in the same order, and as far as they do, no index is needed.
  for (const test of head) {
    const earlier = base[pairs.length];
    if (earlier?.id !== test.id) break;
    pairs.push([earlier, test]);
  }
  const unpaired = new Map<string, TestResult>();
  for (const test of base.slice(pairs.length)) unpaired.set(test.id, test);
  const onlyHead: TestResult[] = [];
  for (const test of head.slice(pairs.length)) {
    const earlier = unpaired.get(test.id);
    if (earlier && unpaired.delete(test.id)) pairs.push([earlier, test]);
    else onlyHead.push(test);
  }
  return { pairs, onlyBase: [...unpaired.values()], onlyHead };
}

/** A test that was renamed stays unpaired on both sides. */
export function pairTests(base: Run, head: Run): Pairing {
  const pairing = pairByExactId(base.tests, head.tests);
  // macOS writes an accent as a character of its own.
  pairBy(pairing, ({ id }) => [id.normalize()]);
  // An id is qualified only in a run where it clashed.
  if ([base, head].some(({ tests }) => tests.some(({ module }) => module !== undefined))) {
    pairBy(pairing, (test) => [qualifiedId(test.module ?? moduleOf(test.report), unqualifiedId(test))]);
  }
  if (base.format === "status-map" || head.format === "status-map") return pairing;
  pairBy(pairing, base.format === head.format ? scriptSpellings : spellingsOf, mayBeOneTest);
  // pytest's terminal gives paths from the working folder, and its reports from the project's root.
  if (base.format === "pytest-text" || head.format === "pytest-text") pairBy(pairing, pathSuffixes, isOnePathLonger);
  pairAcrossFileless(pairing);
  return pairing;
}
