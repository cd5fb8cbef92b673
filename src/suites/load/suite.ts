// From the text of a suite file to its tests, with every problem on the way.
import path from "node:path";
import { z } from "zod";
import { isExpected } from "../../model/errors.ts";
import { asObject, isObject } from "../../model/json.ts";
import { confine } from "../../system/confinement.ts";
import { suggest } from "../suggest.ts";
import { slugMaker, type ValuePath } from "../values.ts";
import { shown } from "../workspace.ts";
import { accessOf } from "./access.ts";
import { checkSettings, checkTarget, within } from "./checks.ts";
import { conform } from "./conform.ts";
import type { LoadedSuite, Suite, Test } from "./plan.ts";
import { planTest, type SuiteSource } from "./plan-test.ts";
import type { Project } from "./project.ts";
import { outlineShape, TARGET_TYPES, targetShape, type TargetSpec, testIdentity, testShape } from "./suite-shape.ts";
import { parseCases, variantsOf } from "./variants.ts";
import { parseYamlFile, readUserFile } from "./yaml-file.ts";

interface Target {
  type: string;
  /** Absent where the target is faulty, or of a type that we do not implement. */
  spec?: TargetSpec;
}

function isImplemented(type: string): boolean {
  return TARGET_TYPES.some((known) => known === type);
}

function notImplemented(type: string): string {
  return `The target type "${type}" is not implemented.${suggest(type, TARGET_TYPES)}`;
}

/** A prompt must be the same text in every checkout, or its recordings would not replay. */
function withPlainLineEnds(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** Reads a file that the suite names. A fault in it is a problem of the place that names it. */
async function readBeside<T>(
  name: string,
  at: ValuePath,
  { project, suite, yaml }: SuiteSource,
  parse: (text: string, name: string) => T,
): Promise<T | undefined> {
  const file = path.resolve(path.dirname(suite.path), name);
  await confine(file, project.workspace.confinedTo);
  try {
    return parse(await readUserFile(file, name), name);
  } catch (error) {
    if (!isExpected(error)) throw error;
    yaml.report(at, error.message);
    return undefined;
  }
}

async function readTarget(name: string, value: unknown, source: SuiteSource): Promise<Target> {
  const { yaml, outline } = source;
  const at = ["targets", name];
  const { type } = asObject(value);
  if (typeof type === "string" && !isImplemented(type)) {
    const isUsed = outline.tests.some((test) => asObject(test).target === name);
    if (!isUsed) yaml.report([...at, "type"], notImplemented(type), "warning");
    return { type };
  }
  const spec = conform(targetShape, value, at, yaml);
  if (!spec) return { type: "mcp" };
  checkTarget(spec, within(at, yaml.report));
  if (spec.system_file) {
    spec.system = await readBeside(spec.system_file, [...at, "system_file"], source, withPlainLineEnds);
  }
  return { type: spec.type, spec };
}

async function readTest(
  index: number,
  targets: Map<string, Target>,
  source: SuiteSource,
): Promise<Omit<Test, "slug">[]> {
  const { yaml, outline, suite } = source;
  const at = ["tests", index];
  const value = outline.tests[index];
  const targetName = String(asObject(value).target);
  const target = targets.get(targetName);
  const type = target?.type ?? "mcp";
  const entry = (name: string, tags: string[] = []): Omit<Test, "slug"> => {
    const allTags = [...new Set([...outline.tags ?? [], ...tags])];
    return { suite, name, index, line: yaml.lineOf(at), target: targetName, type, tags: allTags };
  };

  if (!isImplemented(type)) {
    yaml.report([...at, "target"], notImplemented(type), "unsupported");
    const identity = z.object(testIdentity).safeParse(value).data;
    return [entry(identity?.name ?? `test ${index + 1}`, identity?.tags)];
  }
  const spec = conform(testShape, value, at, yaml);
  if (!target && isObject(value) && value.target) {
    yaml.report([...at, "target"], `Unknown target "${targetName}".${suggest(targetName, [...targets.keys()])}`);
  }
  if (!spec) return [];
  if (spec.cases && spec.cases_file) yaml.report(at, "Give cases or cases_file, not both.");
  if (spec.cases_file) spec.cases = await readBeside(spec.cases_file, [...at, "cases_file"], source, parseCases);
  return variantsOf(spec).map((test) => ({
    ...entry(test.name, test.tags),
    plan: target?.spec && planTest(test, at, target.spec, source),
  }));
}

export async function parseSuite(text: string, file: string, project: Project): Promise<LoadedSuite> {
  const yaml = parseYamlFile(text, shown(file, project.workspace), project.variables);
  const { problems, report } = yaml;
  const outline = yaml.data === undefined ? undefined : conform(outlineShape, yaml.data, [], yaml);
  if (!outline) return { tests: [], problems };
  checkSettings(outline, report);
  for (const [name, members] of Object.entries(outline.packs ?? {})) {
    if (members.some(({ pack }) => pack)) report(["packs", name], "A pack cannot hold another pack.");
  }
  const suite: Suite = {
    ...accessOf(project, { settings: outline, folder: path.dirname(file), report }),
    name: outline.suite,
    file: shown(file, project.workspace),
    path: file,
    budgets: outline.budgets,
  };
  const source: SuiteSource = { project, suite, outline, yaml };

  const targets = new Map<string, Target>();
  for (const [name, value] of Object.entries(outline.targets)) targets.set(name, await readTarget(name, value, source));
  const tests = new Map<string, Test>();
  const slugOf = slugMaker();
  for (const index of outline.tests.keys()) {
    for (const test of await readTest(index, targets, source)) {
      const earlier = tests.get(test.name);
      if (earlier) report(["tests", index, "name"], `The test on line ${earlier.line} is named "${test.name}" too.`);
      else tests.set(test.name, { ...test, slug: slugOf(test.name) });
    }
  }
  return { tests: [...tests.values()], problems };
}
