// What a test needs before it can start: its secrets, and its models' keys.
import { rubricOf } from "../assertions/judged.ts";
import type { Plan, RunnableTest } from "../load/plan.ts";
import { drivingModels, modelsFor } from "../models/names.ts";
import type { Secrets } from "../secrets/secrets.ts";

interface SecretBearers extends Pick<Plan, "calls"> {
  target: Partial<Plan["target"]>;
  /** Each assertion's `not_contains`: only with the value can it catch an agent that gives a secret away. */
  forbidden: (string | undefined)[];
}

/** Where secrets are revealed. What a simulator or a judge reads keeps the placeholder. */
export function secretBearersOf({ target: { url, headers, env, system }, calls, assertions }: Plan): SecretBearers {
  const forbidden = assertions.map(({ not_contains }) => not_contains);
  return { target: { url, headers, env, system }, calls, forbidden };
}

export async function withSecrets(plan: Plan, secrets: Secrets): Promise<Plan> {
  const { target, calls, forbidden } = await secrets.reveal(secretBearersOf(plan));
  const assertions = plan.assertions.map((assertion, index) => ({ ...assertion, not_contains: forbidden[index] }));
  return { ...plan, target: { ...plan.target, ...target }, calls, assertions };
}

export function modelsUsedBy({ plan, suite: { models } }: RunnableTest): string[] {
  if (!plan.scenario) return [];
  const judges = plan.assertions.flatMap(({ judge, grounded }) => {
    const spec = judge ? rubricOf(judge) : grounded;
    return spec ? modelsFor("judge", models, spec.model) : [];
  });
  const simulators = plan.scenario.goal ? modelsFor("simulator", models) : [];
  return [...new Set([...drivingModels(plan.target, models), ...simulators, ...judges])];
}
