// Node ids from pytest's `classname`, which joins `--junit-prefix`, folders, module and classes with dots. Paths that
// the report mentions show where the module ends; without one, naming conventions decide.
import { parseNodeId } from "../../../model/node-id.ts";
import type { TestResult } from "../../../model/run.ts";

export interface Clues {
  /** The case stands for a file or class that was not collected, and its name continues the class name. */
  collection: boolean;
  skipPath?: string;
}

interface Sighting {
  /** The start of the dotted name, up to the module. */
  module: string;
  /** The part of `module` before what the path shows. */
  lead: string;
  /** The end of the path, as far as the dotted name confirms it. */
  file: string;
  /** The rest of the path. */
  above: string;
}

const ABSOLUTE = /^(?:\/|[A-Za-z]:[\\/])/;
const CLASS_LIKE = /^(?:_*\p{Lu}|describe_|\(\)$)/u;
const OTHER_EXTENSION = /^(?:txt|rst|md|ya?ml|ipynb|feature|json)$/;
const TEST_FILE = /^test_|_test$/;
const DEEPEST = 200;

function sight(dotted: string, path: string): Sighting | undefined {
  const segments = path.split(/[\\/]/);
  const base = segments.pop() ?? "";
  const stem = base.replace(/\.py$/, "");
  const start = `.${dotted}.`.lastIndexOf(`.${stem}.`);
  if (start < 0 || !stem) return undefined;
  let lead = dotted.slice(0, start);
  let file = base;
  for (let folder = segments.at(-1); folder && `.${lead}`.endsWith(`.${folder}.`); folder = segments.at(-1)) {
    lead = lead.slice(0, -folder.length - 1);
    file = `${segments.pop()}/${file}`;
  }
  return { module: dotted.slice(0, start + stem.length), lead, file, above: segments.join("/") };
}

/** The dotted names of folders that hold a module which is named like a test file. */
function foldersAmong(names: Set<string>): Set<string> {
  return new Set([...names].map((name) => {
    const parts = name.split(".", DEEPEST);
    return parts.slice(0, Math.max(0, parts.findIndex((part) => TEST_FILE.test(part)))).join(".");
  }));
}

/** The file by convention: classes are capitalised, a module with cases is no folder, and a folder holds no class. */
function guessModule(parts: string[], hasCases: Set<string>, folders: Set<string>): { length: number; file: string } {
  if (parts.length > 1 && OTHER_EXTENSION.test(parts.at(-1) ?? "")) {
    const named = parts.findLastIndex((part) => part.startsWith("test_"));
    const start = named < 0 || named < parts.length - 3 ? parts.length - 2 : named;
    return { length: parts.length, file: [...parts.slice(0, start), parts.slice(start).join(".")].join("/") };
  }
  let length =
    parts.findIndex((part, index) =>
        index < DEEPEST && TEST_FILE.test(part) && hasCases.has(parts.slice(0, index + 1).join("."))
      ) + 1 || parts.length;
  const isInFolder = () => length <= DEEPEST && folders.has(parts.slice(0, length - 1).join("."));
  while (length > 1 && CLASS_LIKE.test(parts[length - 1] ?? "") && !isInFolder()) length--;
  return { length, file: `${parts.slice(0, length).join("/")}.py` };
}

class Layout {
  root: string | undefined;
  readonly #sightings = new Map<string, Sighting>();
  readonly #scopes = new Map<string, string>();
  readonly #folders: Set<string>;
  #prefix = "";

  constructor(private readonly names: Set<string>) {
    this.#folders = foldersAmong(names);
  }

  notePrefix(prefix: string): void {
    if (!prefix || this.#prefix) return;
    for (const name of this.names) if (!name.startsWith(prefix)) return;
    this.#prefix = prefix;
  }

  /** The `file` attribute is relative to the root, but names the base class's file for an inherited test. */
  noteFile(dotted: string, file: string): void {
    const seen = sight(dotted, file);
    if (!seen || seen.above) return;
    this.#sightings.set(seen.module, seen);
    this.notePrefix(seen.lead);
  }

  /** A relative path starts at the working folder, so only an absolute one can show that a lead is no folder. */
  notePath(dotted: string, path: string, isTestFunction: boolean): void {
    const seen = sight(dotted, path);
    if (!seen) return;
    const classes = dotted.slice(seen.module.length).split(".").slice(1);
    if (!isTestFunction && !classes.every((name) => CLASS_LIKE.test(name))) return;
    const known = this.#sightings.get(seen.module);
    if (!known || known.file.length < seen.file.length) this.#sightings.set(seen.module, seen);
    if (!ABSOLUTE.test(path) || path.includes("site-packages")) return;
    if (seen.file.includes("/") || seen.lead.split(".").length === 2) this.notePrefix(seen.lead);
    if (seen.lead === this.#prefix) this.root ??= seen.above || undefined;
  }

  /** `file::Class::Inner` for a dotted name. */
  scopeOf(dotted: string): string {
    let scope = this.#scopes.get(dotted);
    if (scope === undefined) this.#scopes.set(dotted, scope = this.#resolve(dotted));
    return scope;
  }

  #resolve(dotted: string): string {
    const within = (file: string, classes: string[]) => [file, ...classes.filter((name) => name !== "()")].join("::");
    const parts = dotted.split(".");
    for (let length = Math.min(parts.length, DEEPEST); length > 0; length--) {
      const seen = this.#sightings.get(parts.slice(0, length).join("."));
      if (seen) {
        return within(seen.lead.slice(this.#prefix.length).replaceAll(".", "/") + seen.file, parts.slice(length));
      }
    }
    const { length, file } = guessModule(parts, this.names, this.#folders);
    return within(file.slice(this.#prefix.length), parts.slice(length));
  }
}

/** A folder fails to be collected when its `conftest.py` or `__init__.py` cannot be imported. */
function uncollectedFolder(scope: string, test: TestResult): string | undefined {
  const folder = scope.replace(/\.py$/, "");
  const isIn = (path: string) => ["conftest.py", "__init__.py"].some((file) => path.endsWith(`/${folder}/${file}`));
  return test.failure?.frames.some(({ file }) => isIn(`/${file.replaceAll("\\", "/")}`)) ? folder : undefined;
}

/** Sets the id and the file of each test, and returns the project's folder if a path shows it. */
export function assignNodeIds(
  tests: TestResult[],
  cluesOf: (test: TestResult) => Clues | undefined,
): string | undefined {
  const dottedOf = (test: TestResult) =>
    cluesOf(test)?.collection ? [test.class_name, test.name].filter(Boolean).join(".") : test.class_name ?? "";
  // A passing test says nothing that the one before it, from the same class and file, has not said.
  const witnesses: TestResult[] = [];
  let previous: TestResult | undefined;
  for (const test of tests) {
    const repeats = test.status === "passed" && previous?.status === "passed" &&
      test.class_name === previous.class_name && test.file === previous.file;
    if (!repeats) witnesses.push(previous = test);
  }
  const layout = new Layout(new Set(witnesses.map(dottedOf)));

  for (const test of witnesses) {
    const dotted = dottedOf(test);
    const clues = cluesOf(test);
    if (clues?.collection && test.class_name && test.name.includes(".")) layout.notePrefix(`${test.class_name}.`);
    if (test.file) layout.noteFile(dotted, test.file);
    if (clues?.skipPath) layout.notePath(dotted, clues.skipPath, false);
    for (const frame of test.failure?.frames ?? []) {
      layout.notePath(dotted, frame.file, frame.function === test.name.split("[", 1)[0]);
    }
  }

  let [next, start, file] = [0, "", ""];
  for (const test of tests) {
    if (test === witnesses[next]) {
      next++;
      const dotted = dottedOf(test);
      const scope = dotted ? layout.scopeOf(dotted) : test.file;
      if (scope && cluesOf(test)?.collection) {
        test.id = test.name = uncollectedFolder(scope, test) ?? scope;
        test.file = parseNodeId(test.id).file;
        continue;
      }
      start = scope ? `${scope}::` : "";
      file = parseNodeId(scope ?? "").file;
    }
    if (!start) continue;
    test.id = start + test.name;
    test.file ??= file;
  }
  return layout.root;
}
