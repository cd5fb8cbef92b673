// Whether a run could start: the files, the secrets, the models' keys and the servers' commands. It starts nothing.
import path from "node:path";
import process from "node:process";
import { isExpected, messageOf } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import { accessOf } from "../load/access.ts";
import { loadSuites } from "../load/load.ts";
import type { Access, RunnableTest, Test } from "../load/plan.ts";
import { formatProblems, type Problem } from "../load/problems.ts";
import type { Project } from "../load/project.ts";
import { secretsNamedIn } from "../load/templates.ts";
import { priceOf } from "../models/budget.ts";
import { endpointOf } from "../models/endpoints.ts";
import { type CommandOutput, RunError, SUITE_EXIT } from "../outcome.ts";
import { modelsUsedBy, secretBearersOf } from "../run/needs.ts";
import { Secrets } from "../secrets/secrets.ts";
import { findExecutable, notFound } from "../targets/executable.ts";
import { shown } from "../workspace.ts";

interface Check {
  status: "ok" | "warn" | "fail" | "skip";
  subject: string;
  detail: string;
  /** The failure is that of a backend, not of the configuration. */
  isInfrastructure?: boolean;
}

async function checked(subject: string, look: () => Promise<Omit<Check, "subject">>): Promise<Check> {
  try {
    return { subject, ...await look() };
  } catch (error) {
    if (isExpected(error, "PathOutsideRootError") || !(isExpected(error) || error instanceof RunError)) throw error;
    return { subject, status: "fail", detail: messageOf(error), isInfrastructure: error instanceof RunError };
  }
}

function problemCheck(problems: Problem[], detail: string): Omit<Check, "subject"> {
  const stops = ({ level }: Problem): boolean => level !== "warning";
  const status = problems.some(stops) ? "fail" : problems.length > 0 ? "warn" : "ok";
  return { status, detail: [detail, ...formatProblems(problems, stops)].join("\n      ") };
}

async function accessChecks(project: Project, access: Access, tests: RunnableTest[]): Promise<Check[]> {
  const secrets = new Secrets(project, access);
  const used = secretsNamedIn(tests.map(({ plan }) => secretBearersOf(plan)));
  const checks: Check[] = [];
  for (const name of Object.keys(access.secrets)) {
    const check = await checked(`secret ${name}`, async () => (
      { status: "ok", detail: `from ${(await secrets.require(name)).from}` }
    ));
    // A key that a model needs is checked with that model.
    const isIdle = check.status === "fail" && !used.includes(name);
    checks.push(isIdle ? { ...check, status: "skip", detail: `no target uses it. ${check.detail}` } : check);
  }
  for (const model of new Set(tests.flatMap(modelsUsedBy))) {
    checks.push(
      await checked(`model ${model}`, async () => {
        const { keySource, baseURL } = await endpointOf(model, access.models, secrets, project.environment);
        const isPriced = await priceOf(model, { inputTokens: 1, outputTokens: 1 }) !== null;
        const facts = [
          keySource ? `key from ${keySource}` : "needs no key",
          baseURL && `at ${URL.parse(baseURL)?.origin}`,
        ];
        const detail = [...facts, !isPriced && "no known price, so only max_tokens limits it"].filter(Boolean).join(
          ", ",
        );
        return { status: isPriced ? "ok" : "warn", detail };
      }),
    );
  }
  return checks;
}

async function targetCheck({ suite, target, plan }: RunnableTest): Promise<Check[]> {
  const { command, env, type } = plan.target;
  if (type !== "mcp") return [];
  const subject = `target ${target}`;
  if (command === undefined) return [{ subject, status: "skip", detail: "a url is not contacted; try `suite audit`" }];
  const folder = path.dirname(suite.path);
  const found = await findExecutable(command, [], folder, { ...process.env, ...env });
  return [{ subject, status: found ? "ok" : "fail", detail: found?.file ?? notFound(command, folder) }];
}

export async function doctor(project: Project, paths?: string[]): Promise<CommandOutput> {
  let tests: Test[] = [];
  const suites = await checked("suites", async () => {
    const loaded = await loadSuites(project, paths);
    tests = loaded.tests;
    const problems = loaded.problems.filter((problem) => !project.problems.includes(problem));
    return problemCheck(problems, `${plural(loaded.files.length, "file")}, ${plural(tests.length, "test")}`);
  });
  const config = project.file ? shown(project.file, project.workspace) : "no project file, so the defaults hold";
  const checks: Check[] = [{ subject: "config", ...problemCheck(project.problems, config) }, suites];

  const runnable = tests.flatMap(({ plan, ...test }) => plan ? [{ ...test, plan }] : []);
  if (runnable.length === 0) checks.push(...await accessChecks(project, accessOf(project), []));
  for (const [suite, members] of Map.groupBy(runnable, (test) => test.suite)) {
    checks.push(...await accessChecks(project, suite, members));
    for (const test of new Map(members.map((member) => [member.target, member])).values()) {
      checks.push(...await targetCheck(test));
    }
  }

  const lineOf = ({ status, subject, detail }: Check): string => `${status.padEnd(5)} ${subject}: ${detail}`;
  const distinct = new Map(checks.map((check) => [lineOf(check), check]));
  const failures = [...distinct.values()].filter(({ status }) => status === "fail");
  const verdict = failures.length > 0
    ? `NOT READY: ${failures.length} of ${distinct.size} checks failed`
    : "READY to run";
  const failedCode = failures.every((check) => check.isInfrastructure) ? SUITE_EXIT.infrastructure : SUITE_EXIT.usage;
  return {
    exit_code: failures.length > 0 ? failedCode : SUITE_EXIT.passed,
    stdout: project.redactor.text(`${[verdict, ...distinct.keys(), verdict].join("\n")}\n`),
  };
}
