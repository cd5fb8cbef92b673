import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { messageOf } from "../../src/model/errors.ts";
import { ROOT } from "../shell.ts";
import { excerpt } from "./excerpt.ts";
import { mutate } from "./mutate.ts";
import { Random } from "./random.ts";

/** A parser under test. Its checks throw where it misbehaves. */
export interface Target {
  name: string;
  samples: string[];
  /** Says whether the parser accepted the text. */
  check(text: string, random: Random): boolean | Promise<boolean>;
  /** For whole samples that did not pass: no beginning of one may be read as a pass. */
  cuts?: { samples: string[]; check(text: string): Promise<void> };
}

export interface Fault {
  index: number;
  input: string;
  problem: string;
}

export interface Outcome {
  accepted: number;
  cut: number;
  /** The first input for each kind of problem. */
  faults: Fault[];
}

export interface Plan {
  seed: number;
  inputs: number;
}

const INPUTS_PER_EXCERPT = 50;
const INPUTS_PER_CUT = 20;

export function samplesIn(...patterns: string[]): string[] {
  return globSync(patterns, { cwd: ROOT, absolute: true }).sort().map((file) => readFileSync(file, "utf8"));
}

function cutOff(text: string, random: Random): string {
  const end = random.below(text.length);
  return text.slice(0, random.oneIn(2) ? end : text.lastIndexOf("\n", end) + 1);
}

/** `announce` hears each input before it is tried, so that a watcher can say which one never came back. */
export async function fuzz(
  target: Target,
  { seed, inputs }: Plan,
  announce?: (input: string) => void,
): Promise<Outcome> {
  const faults = new Map<string, Fault>();
  let [accepted, cut] = [0, 0];
  let [base, other] = ["", ""];
  for (let index = 0; index < inputs; index++) {
    const random = new Random(seed, index);
    if (index % Math.min(INPUTS_PER_EXCERPT, Math.ceil(inputs / 20)) === 0) {
      [base, other] = [excerpt(random.pick(target.samples), random), base];
    }
    const cuts = index % INPUTS_PER_CUT === 1 && target.cuts?.samples.length ? target.cuts : undefined;
    const input = cuts ? cutOff(random.pick(cuts.samples), random) : mutate(base, other || base, random);
    announce?.(input);
    try {
      if (cuts) await cuts.check(input).then(() => cut++);
      else if (await target.check(input, random)) accepted++;
    } catch (error) {
      const kind = messageOf(error).replace(/\d+/g, "").slice(0, 60);
      const problem = (error instanceof Error && error.stack) || String(error);
      if (!faults.has(kind)) faults.set(kind, { index, input, problem });
    }
  }
  return { accepted, cut, faults: [...faults.values()] };
}
