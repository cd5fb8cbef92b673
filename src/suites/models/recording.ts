// What the models said in one run of one test, in a file that is meant to be committed and replayed.
import path from "node:path";
import { z } from "zod";
import { asObject } from "../../model/json.ts";
import { keepEnds, plural } from "../../model/text.ts";
import { readTextOrNull, writeAtomically } from "../../system/files.ts";
import type { Test } from "../load/plan.ts";
import { RunError } from "../outcome.ts";
import { canonicalJson, digest, own, parseJson } from "../values.ts";
import { type Purpose, PURPOSES } from "./chat.ts";

const VERSION = 1;
const FACT_CHARS = 4000;
const EXCERPT_CHARS = 60;
const CHANGES_SHOWN = 3;
const RECORD_AGAIN = "Run the test without --replay to record it.";

const ASKED: Record<Purpose, string> = {
  agent: "the driving model",
  sim: "the simulated user",
  judge: "the judge",
  ground: "the grounding judge",
  generate: "the generator",
};

const exchangeShape = z.object({
  purpose: z.enum(PURPOSES),
  key: z.string(),
  /** In a conversation, only what is new since the previous call. */
  request: z.record(z.string(), z.string()),
  answer: z.unknown(),
});
const recordingShape = z.object({ version: z.literal(VERSION), exchanges: z.array(exchangeShape) });

type Exchange = z.output<typeof exchangeShape>;
/** Everything that an answer depends on, redacted, each under a label that a person understands. */
export type Facts = Record<string, string>;

export function recordingFile({ suite, slug }: Test, runIndex: number): string {
  const { dir, name } = path.parse(suite.path);
  return path.join(dir, "recordings", name, `${slug}.run-${runIndex}.json`);
}

export function keyOf(facts: unknown): string {
  return digest(canonicalJson(facts));
}

function excerpt(text: string, from: number): string {
  const start = Math.max(0, from - EXCERPT_CHARS / 2);
  const end = from + EXCERPT_CHARS;
  return `${start > 0 ? "…" : ""}${text.slice(start, end).replace(/\s+/g, " ")}${end < text.length ? "…" : ""}`;
}

function changesBetween(recorded: Facts, present: Facts): string[] {
  return Object.keys({ ...recorded, ...present }).flatMap((label) => {
    const [was, now] = [own(recorded, label), own(present, label)];
    if (was === now) return [];
    if (was === undefined) return `${label} is new: ${excerpt(now ?? "", 0)}`;
    if (now === undefined) return `${label} is gone`;
    let at = 0;
    while (was[at] === now[at]) at++;
    return `${label} changed\n    was: ${excerpt(was, at)}\n    now: ${excerpt(now, at)}`;
  });
}

export class Recording {
  readonly #exchanges: Exchange[] = [];
  readonly #previous = new Map<Purpose, Facts>();
  #stored: Promise<Exchange[]> | undefined;

  /** `name` is the file as messages give it. */
  constructor(private readonly file: string, private readonly name: string) {}

  add(purpose: Purpose, facts: Facts, answer: unknown): void {
    this.#exchanges.push({ purpose, key: keyOf(facts), request: this.#news(purpose, facts), answer });
    this.#previous.set(purpose, facts);
  }

  async replay<T>(purpose: Purpose, facts: Facts, shape: z.ZodType<T>): Promise<T> {
    const candidates = (await (this.#stored ??= this.#read())).filter((exchange) => exchange.purpose === purpose);
    const key = keyOf(facts);
    const found = candidates.find((exchange) => exchange.key === key);
    if (!found) throw this.#miss(purpose, facts, candidates);
    const answer = shape.safeParse(found.answer).data;
    if (answer === undefined) throw this.#damaged();
    this.add(purpose, facts, answer);
    return answer;
  }

  /** An unchanged file is left alone. */
  async save(): Promise<void> {
    if (this.#exchanges.length === 0) return;
    const text = `${JSON.stringify({ version: VERSION, exchanges: this.#exchanges }, null, 2)}\n`;
    if (await readTextOrNull(this.file) !== text) await writeAtomically(this.file, text);
  }

  #news(purpose: Purpose, facts: Facts): Facts {
    const known = purpose === "agent" || purpose === "sim" ? this.#previous.get(purpose) : undefined;
    const news = Object.entries(facts).filter(([label, text]) => own(known, label) !== text);
    return Object.fromEntries(
      news.map((
        [label, text],
      ) => [label, text.length > FACT_CHARS ? `${keepEnds(text, FACT_CHARS)} #${digest(text)}` : text]),
    );
  }

  #miss(purpose: Purpose, facts: Facts, candidates: Exchange[]): RunError {
    const position = this.#exchanges.filter((exchange) => exchange.purpose === purpose).length;
    const recorded = candidates[position];
    const changes = recorded
      ? changesBetween(recorded.request, this.#news(purpose, facts))
      : [`the recording holds only ${plural(candidates.length, "such call")}`];
    const more = changes.length > CHANGES_SHOWN ? [`and ${changes.length - CHANGES_SHOWN} more`] : [];
    const list = [...changes.slice(0, CHANGES_SHOWN), ...more].map((change) => `\n  ${change}`).join("");
    const heading = `Replay miss: call ${position + 1} of ${ASKED[purpose]} is not in ${this.name}.`;
    return new RunError("infra", `${heading}${list}\n${RECORD_AGAIN}`);
  }

  #damaged(): RunError {
    return new RunError("infra", `The recording ${this.name} is damaged. ${RECORD_AGAIN}`);
  }

  async #read(): Promise<Exchange[]> {
    const text = await readTextOrNull(this.file);
    if (text === null) throw new RunError("infra", `Replay miss: there is no recording ${this.name}. ${RECORD_AGAIN}`);
    const document = parseJson(text);
    if (Number(asObject(document).version) > VERSION) {
      throw new RunError("infra", `The recording ${this.name} was made by a newer testimony. Upgrade to replay it.`);
    }
    const recording = recordingShape.safeParse(document).data;
    if (!recording) throw this.#damaged();
    return recording.exchanges;
  }
}
