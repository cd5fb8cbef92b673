// The rules of a suite that its shape alone cannot state.
import { messageOf } from "../../model/errors.ts";
import { isObject, type JsonObject } from "../../model/json.ts";
import { compileSchema } from "../assertions/json-schema.ts";
import { compileRegex } from "../assertions/regex.ts";
import { METRICS } from "../metrics.ts";
import { modelNameFault, PROVIDERS } from "../models/names.ts";
import { referenceFault } from "../secrets/references.ts";
import { suggest } from "../suggest.ts";
import { fuzzOf } from "../targets/fuzz.ts";
import type { ValuePath } from "../values.ts";
import { type AssertionSpec, kindsOf, needsAgent } from "./assertion-shape.ts";
import type { Report } from "./problems.ts";
import type { Settings } from "./settings-shape.ts";
import { type CallSpec, FUZZ_MODES, SERVER_KEYS, type TargetSpec, type TestSpec } from "./suite-shape.ts";
import { hasPlaceholder, secretsNamedIn } from "./templates.ts";

/** Reports at places below `at`. */
export function within(at: ValuePath, report: Report): Report {
  return (place, message, level) => report([...at, ...place], message, level);
}

/** A name that still holds a variable or a template is checked when it is used. */
function checkModel(model: string | undefined, at: ValuePath, report: Report): void {
  const fault = model === undefined || /\$\{|\{\{/.test(model) ? null : modelNameFault(model);
  if (fault) report(at, fault);
}

function faultOf(compile: () => unknown): string | undefined {
  try {
    compile();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function checkRegex(source: string | undefined, at: ValuePath, report: Report): void {
  const fault = source && faultOf(() => compileRegex(source));
  if (fault) report(at, fault);
}

/** JSON Schema ignores a keyword that it does not know, so a misspelt one would let everything pass. */
function checkSchema(schema: JsonObject | undefined, at: ValuePath, report: Report): void {
  const idlePart = schema && faultOf(() => compileSchema(schema, true));
  if (!schema || !idlePart) return;
  const fault = faultOf(() => compileSchema(schema));
  report(at, fault ?? idlePart, fault ? "error" : "warning");
}

/** Only a warning: a project's defaults may also serve targets of other types. */
function checkMetricName(name: string, at: ValuePath, report: Report): void {
  if (!METRICS.includes(name)) report(at, `"${name}" is never measured.${suggest(name, METRICS)}`, "warning");
}

export function checkSettings({ models = {}, secrets = {}, defaults }: Settings, report: Report): void {
  for (const name of Object.keys(defaults?.slo ?? {})) checkMetricName(name, ["defaults", "slo", name], report);
  for (const role of ["default", "judge", "simulator", "scenario_generator"] as const) {
    checkModel(models[role], ["models", role], report);
    models.fallback?.[role]?.forEach((model, index) => checkModel(model, ["models", "fallback", role, index], report));
  }
  for (const provider of Object.keys(models.credentials ?? {})) {
    if (PROVIDERS.some((known) => known === provider)) continue;
    report(["models", "credentials", provider], `Unknown provider "${provider}".${suggest(provider, PROVIDERS)}`);
  }
  for (const [name, chain] of Object.entries(secrets)) {
    const fault = referenceFault(chain);
    if (fault) report(["secrets", name], fault.message, fault.level);
  }
}

export function checkTarget(target: TargetSpec, report: Report): void {
  const idle = (keys: (keyof TargetSpec)[], reason: string): void => {
    for (const key of keys) if (target[key] !== undefined) report([key], `"${key}" is ignored ${reason}.`, "warning");
  };
  if (target.system !== undefined && target.system_file !== undefined) {
    report([], "Give system or system_file, not both.");
  }
  checkModel(target.model, ["model"], report);
  target.fallback?.forEach((model, index) => checkModel(model, ["fallback", index], report));
  if (target.type === "model") {
    if (!target.system && !target.system_file) report([], "A model target needs system or system_file.");
    return idle(SERVER_KEYS, "on a model target");
  }
  idle(["tools"], "on an mcp target");
  if ((target.command === undefined) === (target.url === undefined)) {
    return report([], "An mcp target needs exactly one of command and url.");
  }
  if (target.url === undefined) idle(["headers"], "without url");
  else idle(["args", "env", "cwd"], "without command");
  if (target.url !== undefined && !/^(https?:\/\/|\$\{|\{\{)/i.test(target.url)) {
    report(["url"], "Must start with http:// or https://.");
  }
  if ([target.command ?? "", ...target.args ?? []].some(hasPlaceholder)) {
    report([], "Templates are not filled in command and args. Use ${VAR}, or pass the value in env.", "warning");
  }
}

/** Parts of an assertion that are allowed, and do less than they seem to. */
function warnOfIdleParts(spec: AssertionSpec, report: Report): void {
  const { judge, metric, on_turn } = spec;
  if (metric) checkMetricName(metric.name, ["metric", "name"], report);
  if (typeof judge === "object" && judge.min !== undefined && judge.scale !== "1-5") {
    report(["judge", "min"], '"min" is ignored without scale: "1-5".', "warning");
  }
  if (on_turn !== undefined && !needsAgent(spec)) {
    report(["on_turn"], '"on_turn" is ignored: tool calls and metrics are those of the whole run.', "warning");
  }
  for (const kind of ["not_regex", "tool_not_called"] as const) {
    if (secretsNamedIn(spec[kind]).length === 0) continue;
    report([kind], "A secret is not revealed here, so this cannot find it. not_contains can.", "warning");
  }
}

export function checkAssertion(spec: AssertionSpec, report: Report): void {
  const kinds = kindsOf(spec);
  if (kinds.length > 1) report([], `One entry holds ${kinds.join(" and ")}. Give each an entry of its own.`);
  for (const kind of ["regex", "not_regex"] as const) checkRegex(spec[kind], [kind], report);
  for (const kind of ["metric", "turns"] as const) {
    const comparators = Object.keys(spec[kind] ?? {}).filter((key) => key !== "name");
    if (spec[kind] && comparators.length !== 1) report([kind], "Give exactly one of lt, lte, gt, gte and eq.");
  }
  const { tool_called: called, judge, grounded, tool_sequence: sequence } = spec;
  if (typeof called === "object") checkSchema(called.schema, ["tool_called", "schema"], report);
  if (typeof judge === "object") checkModel(judge.model, ["judge", "model"], report);
  checkModel(grounded?.model, ["grounded", "model"], report);
  if (grounded && Object.keys(grounded.context).length === 0) report(["grounded", "context"], "Give tool or text.");
  if (sequence?.calls.length === 0 && !sequence.exact) report(["tool_sequence", "calls"], "Must not be empty.");
  if (kinds.length > 0) warnOfIdleParts(spec, report);
}

function checkExpectation(expect: CallSpec["expect"] = {}, report: Report): void {
  checkRegex(expect.regex, ["regex"], report);
  checkSchema(expect.schema, ["schema"], report);
  for (const key of ["error", "contains", "regex", "schema"] as const) {
    // A var can be empty, which the shape could not see.
    const isEmpty = (part: unknown): boolean => part === "" || (isObject(part) && Object.keys(part).length === 0);
    if ([expect[key]].flat().some(isEmpty)) report([key], "This is empty, so it checks nothing.");
  }
}

function checkFuzz({ fuzz_tools = {} }: TestSpec, report: Report): void {
  for (const [tool, written] of Object.entries(fuzz_tools)) {
    const { mode, delay, result } = fuzzOf(written);
    const at = ["fuzz_tools", tool];
    if (!FUZZ_MODES.includes(mode)) report(at, `Unknown mode "${mode}".${suggest(mode, FUZZ_MODES)}`);
    if (mode === "delay" && delay === undefined) report(at, "Give a mode, or a delay such as 2s.");
    if (mode === "custom" && result === undefined) report(at, "The mode custom needs a result.");
  }
}

export function checkTest(test: TestSpec, target: TargetSpec, report: Report): void {
  const { calls, scenario } = test;
  checkFuzz(test, report);
  if (!calls === !scenario) return report([], "A test needs exactly one of scenario and calls.");
  if (scenario && !scenario.goal && !scenario.script?.length) report(["scenario"], "Give a goal, a script or both.");
  if (!calls) return;
  if (target.type !== "mcp") report(["calls"], "Direct calls need an mcp target.");
  for (const key of ["persona", "fuzz_tools"] as const) {
    if (test[key]) report([key], `"${key}" needs a scenario: with calls, no model takes part.`);
  }
  for (const [index, { expect }] of calls.entries()) {
    checkExpectation(expect, within(["calls", index, "expect"], report));
  }
}
