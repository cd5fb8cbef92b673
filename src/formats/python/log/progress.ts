// What pytest prints while tests run: a letter for each, or with `-v` a line.
import type { PhaseReport } from "../fold.ts";
import { OUTCOMES, splitSubtest } from "./summary.ts";

export interface Progress {
  /** The results that name their test. */
  named: PhaseReport[];
  /** Lower bounds: what tests print can hide letters. */
  seen: { passed: number; failed: number; errors: number; skipped: number };
  /** The file of each `F` and of each `E`, in order. */
  files: { failed: string[]; errors: string[] };
  /** Some line shows how far the run has come, which pytest leaves out when it does not capture output. */
  measured: boolean;
  finished: boolean;
  /** Letters were printed, even if they could not be counted. */
  began: boolean;
  /** The tests that were announced and have no result. */
  running: Set<string>;
}

const MEASURE = /\[ *(\d{1,3})%\]$|\[ *(\d{1,9}) ?\/ ?(\d{1,9}) ?\]$/;
const TIME_TAKEN = / {2}(?:\d+\.\d+(?:us|ms|s)|\d+m \d+s|\d+h \d+m)$/;
const LETTERS = /^(?:([^\s:][^:]{0,400}?\.[a-z]\w{0,8}) )?([.FEsxXRu,y-]*)$/;
const NODE_ID = /^[^\s:][^:]{0,400}\.\w{1,9}::\S/;
const WORD = "(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN)";
const RESULT = new RegExp(`(?:^| )${WORD}(?: \\((.{0,1000})\\))?$`);
const RESULT_AMID_OUTPUT = new RegExp(`^(\\S+) ${WORD}(?![A-Z])|[^\\sA-Z]${WORD}$`);
const WORKER_RESULT = /^\[(gw\d+)\](?: +\[[ \d%/]+\])? (.*)$/;
const FIELD_BY_LETTER: Record<string, keyof Progress["seen"]> = {
  ".": "passed",
  X: "passed",
  F: "failed",
  E: "errors",
  s: "skipped",
  x: "skipped",
};

export function mayBeProgress(line: string): boolean {
  const text = line.trimEnd();
  const end = text.slice(-30);
  return MEASURE.test(end) || TIME_TAKEN.test(end) || NODE_ID.test(text) || WORKER_RESULT.test(text) ||
    /(?:^|[^A-Z])(?:PASSED|FAILED|ERROR)$/.test(end) || /^(?:SKIPPED|XFAIL|XPASS|RERUN)\b/.test(text) ||
    (text.length < 1000 && text !== "" && (LETTERS.test(text) || LETTERS.test(`${text} `)));
}

/** A line of letters without a file, as only a quiet or a parallel run prints at its start. */
export function isBareProgress(line: string): boolean {
  return /^[.FEsxXRu,y-]{1,1000} +\[[ \d%/]{3,24}\]\s*$/.test(line);
}

export function readProgress(lines: string[]): Progress {
  const reader = new ProgressReader();
  for (const line of lines) reader.read(line.trimEnd());
  return reader.progress;
}

class ProgressReader {
  readonly progress: Progress = {
    named: [],
    seen: { passed: 0, failed: 0, errors: 0, skipped: 0 },
    files: { failed: [], errors: [] },
    measured: false,
    finished: false,
    began: false,
    running: new Set(),
  };
  #file: string | undefined;
  #announced: string | undefined;
  #isVerbose = false;

  read(line: string): void {
    const [measure, percent, done, total] = MEASURE.exec(line.slice(-30)) ?? TIME_TAKEN.exec(line.slice(-30)) ?? [];
    const text = measure ? line.slice(0, -measure.length).trimEnd() : line;
    const understood = this.#readWorker(line) || this.#readVerbose(text) || this.#readLetters(text, !!measure);
    if (!understood || !measure) return;
    this.progress.measured = true;
    this.progress.finished = percent === "100" || (done !== undefined && done === total);
  }

  #readWorker(line: string): boolean {
    const [, worker, result = ""] = WORKER_RESULT.exec(line) ?? [];
    if (!worker) return false;
    const { word, subtest, rest } = splitSubtest(result);
    if (OUTCOMES.has(word) && rest.includes("::")) this.#add(rest, word, { subtest, details: { worker } });
    this.progress.measured ||= /^\S+ +\[/.test(line);
    this.progress.finished ||= line.includes("[100%]");
    return true;
  }

  #readVerbose(text: string): boolean {
    const result = RESULT.exec(text.slice(-1100));
    const before = result ? text.slice(0, -result[0].length) : text;
    const isId = NODE_ID.test(before) && !/^(?:[A-Z]{4,9}|\d+\.\d+s \w+) /.test(before);
    const subtest = isId ? / (SUB[A-Z]{4,7})([[(].*)?$/s.exec(before) : null;
    if (subtest?.[1]) {
      if (OUTCOMES.has(subtest[1])) {
        this.#add(before.slice(0, subtest.index), subtest[1], { subtest: subtest[2] ?? "" });
      }
      return true;
    }
    if (isId) this.#announce(withoutOutput(before));
    if (!this.#announced) return false;
    const found = result ? null : RESULT_AMID_OUTPUT.exec(text);
    const isInParameters = found?.[1]?.includes("[") && !found[1].endsWith("]");
    const amid = isInParameters ? null : found;
    const word = isId || before === "" ? result?.[1] ?? amid?.[2] ?? amid?.[3] : amid?.[3];
    if (word) this.#add(this.#announced, word, { details: result?.[2] ? { skip_reason: result[2] } : undefined });
    return isId || word !== undefined;
  }

  #announce(id: string): void {
    this.#announced = id;
    this.#isVerbose ||= !this.progress.began;
    this.progress.began = true;
    this.progress.running.add(id);
  }

  #add(named: string, word: string, more: Partial<PhaseReport>): void {
    const id = withoutOutput(named);
    const outcome = OUTCOMES.get(word) ?? "failed";
    const isSkip = outcome === "skipped" || outcome === "xfailed";
    const details = isSkip || more.details?.worker ? more.details : undefined;
    this.progress.named.push({ id, outcome, subtest: more.subtest, details });
    this.progress.began = true;
    if (more.subtest !== undefined) return;
    this.#announced = undefined;
    this.progress.running.delete(id);
    if (outcome !== "rerun") this.progress.seen[isSkip ? "skipped" : outcome === "error" ? "errors" : outcome]++;
  }

  #readLetters(text: string, measured: boolean): boolean {
    const [match, file, letters = ""] = LETTERS.exec(text) ?? LETTERS.exec(`${text} `) ?? [];
    if (match === undefined || (!letters && file && !file.endsWith(".py"))) return false;
    // Where pytest prints no measure of its own, or no letters, these are from a quiet run that a test started.
    const isUnmeasured = this.#file !== undefined && !this.progress.measured;
    if (!file && measured && (isUnmeasured || this.#isVerbose)) return false;
    this.#file = file ?? this.#file;
    // A lone `E` is also an empty line of an exception's message.
    this.progress.began ||= /[.FEsxX]/.test(letters) && (measured || text !== "E");
    // Without a measure or a test file, a few dots may be anybody's.
    if (!measured && !file?.endsWith(".py") && !/\.[FE]|[FE]\./.test(letters)) return true;
    for (const letter of letters) {
      const field = FIELD_BY_LETTER[letter];
      if (field) this.progress.seen[field]++;
      if (this.#file && (field === "failed" || field === "errors")) this.progress.files[field].push(this.#file);
    }
    return true;
  }
}

/** The node id at the start of a line, without what `-vv` or the test itself printed after it. */
function withoutOutput(text: string): string {
  const afterFile = text.indexOf("::");
  const stop = text.slice(afterFile).search(/[ []/) + afterFile;
  if (stop < afterFile) return text;
  if (text[stop] === " ") return text.slice(0, stop);
  const line = text.replace(/\] <- [^[\]]{1,1000}$/, "]");
  const end = line.endsWith("]") ? line.length - 1 : line.indexOf("] ", stop);
  return end < 0 ? line : line.slice(0, end + 1);
}
