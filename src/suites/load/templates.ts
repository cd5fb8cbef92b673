// `{{name}}` in a suite's strings. What is known on loading is filled in then; the rest waits for its point of use.
import { randomUUID } from "node:crypto";
import { suggest } from "../suggest.ts";
import { mapStrings, own, type ValuePath } from "../values.ts";
import type { Report } from "./problems.ts";
import type { Variables } from "./yaml-file.ts";

const PLACEHOLDER = /\{\{ {0,20}([A-Za-z_][\w.-]{0,200}) {0,20}\}\}/g;
/** What starts like a placeholder of ours, whatever follows. */
const ATTEMPT = /\{\{\s{0,20}\.?(?:vars|env|secrets)\b[^{}]{0,200}\}{0,2}/;
const OF_A_RUN = ["uuid", "now", "session"];

export interface Scope {
  vars: Record<string, string>;
  variables: Variables;
  secretNames: string[];
  test: string;
}

/** Replaces each placeholder that `valueOf` knows, in every string of a value. */
export function fill<T>(value: T, valueOf: (name: string, at: ValuePath) => string | undefined, at?: ValuePath): T {
  const fillText = (text: string, place: ValuePath): string =>
    text.replace(PLACEHOLDER, (written, name: string) => valueOf(name, place) ?? written);
  return mapStrings(value, fillText, at);
}

/** The part of `secrets.KEY` after its family, or undefined for a name of another family. */
export function keyIn(family: string, name: string): string | undefined {
  return name.startsWith(`${family}.`) ? name.slice(family.length + 1) : undefined;
}

export function secretsNamedIn(value: unknown): string[] {
  const names: string[] = [];
  fill(value, (name) => void names.push(name));
  return names.flatMap((name) => keyIn("secrets", name) ?? []);
}

export function hasPlaceholder(text: string): boolean {
  return text.search(PLACEHOLDER) >= 0;
}

function resolve(name: string, at: ValuePath, scope: Scope, report: Report): string | undefined {
  const [variable, environment, secret] = ["vars", "env", "secrets"].map((family) => keyIn(family, name));
  if (variable !== undefined) {
    const value = own(scope.vars, variable);
    const advice = `Add it to vars, or pass --var.${suggest(variable, Object.keys(scope.vars))}`;
    if (value === undefined) report(at, `{{${name}}} has no value. ${advice}`);
    return value;
  }
  if (environment !== undefined) {
    const value = scope.variables(environment);
    if (value === undefined) report(at, `{{${name}}} is not set. Set it, or pass --env-file.`, "unset");
    return value;
  }
  if (name === "test") return scope.test;
  if (secret !== undefined) {
    const advice = `Add it to secrets, as in ${secret}: env:${secret}.${suggest(secret, scope.secretNames)}`;
    if (!scope.secretNames.includes(secret)) report(at, `The secret ${secret} is not declared. ${advice}`);
  } else if (/^(faker|captured)\./.test(name)) {
    report(at, `{{${name}}} is not implemented: use vars or cases.`, "unsupported");
  } else if (!OF_A_RUN.includes(name) && !(keyIn("args", name) && at.includes("result"))) {
    report(at, `Unknown template {{${name}}}. Use vars.NAME, env.NAME, secrets.NAME, test, ${OF_A_RUN.join(", ")}.`);
  }
  return undefined;
}

/** Fills in vars, the environment and the test's name, and reports what nothing could ever fill. */
export function fillOnLoad<T>(value: T, at: ValuePath, scope: Scope, report: Report): T {
  mapStrings(value, (text, place) => {
    const [attempt] = ATTEMPT.exec(text.replace(PLACEHOLDER, "")) ?? [];
    if (attempt) report(place, `${attempt} is no template. Write only a name, as in {{vars.NAME}}.`);
    return text;
  }, at);
  return fill(value, (name, place) => {
    // A var's own value may use the environment and secrets, but no other var: that could never end.
    const text = resolve(name, place, scope, report);
    if (text === undefined || !keyIn("vars", name)) return text;
    return fill(text, (inner) => resolve(inner, place, { ...scope, vars: {} }, report));
  }, at);
}

export function fillForRun<T>(value: T): T {
  const session = randomUUID();
  const makers: Record<string, () => string> = {
    uuid: randomUUID,
    now: () => new Date().toISOString(),
    session: () => session,
  };
  return fill(value, (name) => own(makers, name)?.());
}
