// What a test needs before it can start: its secrets, and its models' keys.
import { rubricOf } from "../assertions/judged.ts";
import type { Plan, RunnableTest } from "../load/plan.ts";
import { drivingModels, modelsFor } from "../models/names.ts";
import type { Secrets } from "../secrets/secrets.ts";

/** Secrets are revealed only to the target. What a simulator or a judge reads keeps the placeholder. */
export function secretBearersOf({ target: { url, headers, env, system }, calls }: Plan): Pick<Plan, "calls"> & {
  target: Partial<Plan["target"]>;
} {
  return { target: { url, headers, env, system }, calls };
}

export async function withSecrets(plan: Plan, secrets: Secrets): Promise<Plan> {
  const { target, calls } = await secrets.reveal(secretBearersOf(plan));
  return { ...plan, target: { ...plan.target, ...target }, calls };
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
