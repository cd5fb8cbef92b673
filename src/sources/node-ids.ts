// JUnit blends folders, module and classes into one dotted name. The project's own files show where each one ends.
import type { Run, TestResult } from "../model/run.ts";

function modulesOf(files: Iterable<string>): Map<string, string> {
  const modules = new Map<string, string>();
  for (const file of files) if (file.endsWith(".py")) modules.set(file.slice(0, -3).replaceAll("/", "."), file);
  return modules;
}

/** `tests.test_cart.TestTotal` as `["tests/test_cart.py", "TestTotal"]`, taking the longest module that exists. */
function scopesOf(dotted: string, modules: Map<string, string>): string[] | null {
  const parts = dotted.split(".");
  // --junit-prefix puts one more part in front.
  for (const start of [0, 1]) {
    for (let end = parts.length; end > start; end--) {
      const file = modules.get(parts.slice(start, end).join("."));
      if (file) return [file, ...parts.slice(end)];
    }
  }
  return null;
}

/** Corrects the ids of a JUnit run against the root-relative files of its project. */
export function withRunnableIds(run: Run, files: Iterable<string>): Run {
  const modules = modulesOf(files);
  if (run.format !== "junit" || modules.size === 0 || (run.runner ?? "pytest") !== "pytest") return run;
  const scopesByClass = new Map<string, string[] | null>();

  const corrected = (test: TestResult): TestResult => {
    const { class_name, name, id } = test;
    if (test.module) return test;
    if (test.failure?.phase === "collect") {
      const file = modules.get(id.replace(/\.py$/, "").replaceAll("/", "."));
      return file ? { ...test, id: file, file } : test;
    }
    if (!class_name) return test;
    if (!scopesByClass.has(class_name)) scopesByClass.set(class_name, scopesOf(class_name, modules));
    const scopes = scopesByClass.get(class_name);
    if (!scopes || id.startsWith(`${scopes[0]}::`)) return test;
    const repeat = id.endsWith(name) ? "" : / #\d+$/.exec(id)?.[0] ?? "";
    return { ...test, id: [...scopes, name].join("::") + repeat, file: scopes[0] };
  };
  return { ...run, tests: run.tests.map(corrected) };
}
