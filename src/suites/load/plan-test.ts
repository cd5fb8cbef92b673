import type { ValuePath } from "../values.ts";
import { type AssertionSpec, needsAgent, WITHOUT_AGENT } from "./assertion-shape.ts";
import { checkAssertion, checkTest, within } from "./checks.ts";
import { type Assertion, expandPack } from "./packs.ts";
import type { Plan, Suite } from "./plan.ts";
import type { Report } from "./problems.ts";
import type { Project } from "./project.ts";
import type { Outline, TargetSpec, TestSpec } from "./suite-shape.ts";
import { fillOnLoad, type Scope } from "./templates.ts";
import type { YamlFile } from "./yaml-file.ts";

export interface SuiteSource {
  project: Project;
  suite: Suite;
  outline: Outline;
  yaml: YamlFile;
}

const DEFAULT_TIMEOUT_MS = 180_000;

function assertionsOf(test: TestSpec, at: ValuePath, scope: Scope, source: SuiteSource): Assertion[] {
  const { project, outline, yaml } = source;
  const read = (specs: AssertionSpec[] | undefined, list: ValuePath, report: Report): AssertionSpec[] =>
    fillOnLoad(specs ?? [], list, scope, report).map((spec, index) => {
      checkAssertion(spec, within([...list, index], report));
      return spec;
    });
  const expand = (specs: AssertionSpec[] | undefined, list: ValuePath, report: Report): Assertion[] =>
    read(specs, list, report).flatMap((spec, index) => {
      // A pack is filled in for each test that uses it, since it may use that test's vars.
      const used = Object.entries(outline.packs ?? {}).filter(([name]) => name === spec.pack);
      const packs = used.map(([name, members]) => [name, read(members, ["packs", name], yaml.report)]);
      return expandPack(spec, [...list, index], { ...outline.packs, ...Object.fromEntries(packs) }, report);
    });

  const levels = Object.entries({ ...project.config.defaults?.slo, ...outline.defaults?.slo });
  const defaults = [
    ...expand(project.config.defaults?.assert, ["defaults", "assert"], project.report),
    ...expand(outline.defaults?.assert, ["defaults", "assert"], yaml.report),
  ].map((spec) => ({ ...spec, from: spec.from ? `defaults/${spec.from}` : "defaults" }));
  const own = expand(test.assert, [...at, "assert"], yaml.report);
  if (test.calls && own.some(needsAgent)) {
    const advice = `With calls no agent speaks: use each call's expect, or ${WITHOUT_AGENT.join(", ")}.`;
    yaml.report([...at, "assert"], advice);
  }
  return [
    ...levels.map(([name, lte]) => ({ metric: { name, lte }, slo: true })),
    ...defaults.filter((spec) => !test.calls || !needsAgent(spec)),
    ...own,
  ];
}

export function planTest(written: TestSpec, at: ValuePath, target: TargetSpec, source: SuiteSource): Plan {
  const { project, suite, outline, yaml: { report } } = source;
  const scope: Scope = {
    vars: { ...suite.vars, ...written.vars, ...project.vars },
    variables: project.variables,
    secretNames: Object.keys(suite.secrets),
    test: written.name,
  };
  const { calls, persona, scenario, fuzz_tools, seed } = written;
  const body = fillOnLoad({ calls, persona, scenario, fuzz_tools, seed }, at, scope, report);
  checkTest({ ...written, ...body }, target, within(at, report));
  const { command, args, ...templated } = target;
  const limits = { ...project.config.defaults, ...outline.defaults, ...written };
  return {
    ...body,
    target: { ...fillOnLoad(templated, ["targets", written.target], scope, report), command, args },
    assertions: assertionsOf(written, at, scope, source),
    timeoutMs: limits.timeout ?? DEFAULT_TIMEOUT_MS,
    repeat: limits.repeat ?? 1,
    retries: limits.retries ?? 0,
    passThreshold: limits.pass_threshold ?? 1,
  };
}
