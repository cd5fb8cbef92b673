// The recordings of fixtures/broken/library, and what each of its tests should give in any of them.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { ROOT } from "../../../scripts/shell.ts";
import { readReportText } from "../../../src/formats/read.ts";

const FOLDER = path.join(ROOT, "fixtures", "recorded", "pytest");

export const RECORDINGS = readdirSync(FOLDER).sort();
export const recording = (file: string) => readFileSync(path.join(FOLDER, file), "utf8");
export const read = (text: string) => readReportText(text, "log");
export const scenarioOf = (file: string) => SCENARIOS[file.replace(/[-.].*/, "")];

export interface Expected {
  status?: "error";
  type: string | null;
  /** The start of the message. */
  message?: string;
  values?: [string | null, string | null];
  /** The deepest frame of the project's own: file, function and source. */
  place?: [string, string, string];
  phase?: string;
  stdout?: string;
}

interface Scenario {
  complete: boolean;
  /** Passed, failed, skipped. */
  counts?: [number, number, number];
  failures: Record<string, Expected>;
}

const type = "AssertionError";
const FINES = "tests/test_fines.py";
const LOANS = "tests/test_loans.py";
const FINE: Expected = {
  type,
  message: "assert 60 == 75",
  values: ["60", "75"],
  place: [FINES, "test_fine", "assert desk.fine(3) == 75"],
  phase: "call",
};
const SHELF: Expected = {
  type: "NotOnShelf",
  message: "no shelf for maps",
  place: [
    "lending/desk.py",
    "shelf_of",
    'raise NotOnShelf(f"no shelf for {genre}\\nValueError: ask at the desk") from error',
  ],
};
const NO_ARCHIVE: Expected = { status: "error", type: "ModuleNotFoundError", phase: "collect" };

export const SCENARIOS: Record<string, Scenario> = {
  main: {
    complete: true,
    counts: [2, 21, 2],
    failures: {
      "lending/desk.py::lending.desk.fine": { type: "DocTestFailure", values: ["40", "50"] },
      [`${FINES}::test_fine`]: FINE,
      [`${FINES}::test_message`]: { type, message: "a day costs a quarter", values: ["20", "25"] },
      [`${FINES}::test_operator_in_text`]: { type, values: ["'days == 1'", "'days == 2'"] },
      [`${FINES}::test_long_values`]: { type },
      [`${FINES}::test_either`]: { type },
      [`${FINES}::test_sum`]: { type, values: [null, "4"] },
      [`${FINES}::test_free[a] - b]`]: { type, values: ["20", "0"] },
      [`${FINES}::test_free[x::y.z]`]: { type, values: ["40", "0"] },
      [`${FINES}::test_cap`]: { type: null, message: "[XPASS(strict)] fixed by now" },
      [`${LOANS}::test_fine`]: { type, values: ["'queued'", "'sent'"], stdout: "reminding Ida\n" },
      [`${LOANS}::test_imitation`]: { type, values: ["0", "1"], stdout: "the imitation is over\n" },
      [`${LOANS}::test_shelf`]: SHELF,
      [`${LOANS}::test_card`]: {
        type: "JSONDecodeError",
        place: ["lending/desk.py", "load_card", "return json.loads(text)"],
      },
      [`${LOANS}::test_quiet_failure`]: { type: "Failed", message: "the desk is closed" },
      [`${LOANS}::TestRenewal::TestTwice::test_refused`]: { type },
      [`${LOANS}::LoanCase::test_period`]: { type, message: "14 != 21", values: ["14", "21"] },
      [`${LOANS}::test_search`]: { status: "error", type: "TimeoutError", phase: "setup" },
      [`${LOANS}::test_close`]: { status: "error", type: "PermissionError", phase: "teardown" },
      [`${LOANS}::test_count`]: { type: "IndexError", phase: "call" },
      [`${LOANS}::test_stamp`]: { status: "error", type: null, message: "fixture 'ink' not found", phase: "setup" },
    },
  },
  passing: { complete: true, counts: [2, 0, 0], failures: {} },
  nested: {
    complete: true,
    counts: [0, 2, 0],
    failures: {
      "extra/test_nested.py::test_outer": { type, values: ["5", "6"], stdout: "the inner runs are over\n" },
      "extra/test_nested.py::test_after": { type: "LookupError" },
    },
  },
  retried: {
    complete: true,
    counts: [1, 1, 0],
    failures: { "extra/test_retried.py::test_never": { type, values: ["1", "0"] } },
  },
  subtests: {
    complete: true,
    counts: [0, 2, 0],
    failures: {
      "extra/test_retried.py::test_genres": { type, values: ["2", "1"] },
      "extra/test_retried.py::SizeCase::test_sizes": { type, values: ["2", "1"] },
    },
  },
  uncollected: {
    complete: true,
    counts: [0, 2, 0],
    failures: {
      "extra/test_bad_import.py": NO_ARCHIVE,
      "extra/test_bad_syntax.py": { status: "error", type: "SyntaxError", phase: "collect" },
    },
  },
  stopped: { complete: true, counts: [1, 1, 0], failures: { [`${FINES}::test_fine`]: FINE } },
  crash: {
    complete: false,
    counts: [1, 1, 0],
    failures: {
      "extra/test_ending.py::test_ending": { status: "error", type: null, message: "Fatal Python error: Segmentation" },
    },
  },
  timeout: {
    complete: false,
    counts: [1, 1, 0],
    failures: {
      "extra/test_ending.py::test_ending": {
        status: "error",
        type: null,
        message: "Timeout",
        place: ["extra/test_ending.py", "test_ending", "signal.pause()"],
      },
    },
  },
  parallel: {
    complete: false,
    failures: {
      "classic.test_desk.DeskCase.test_shelf": { status: "error", type: "NotOnShelf" },
      "classic.test_desk.StockCase": { status: "error", type: "TimeoutError" },
    },
  },
  worker: {
    complete: true,
    counts: [2, 1, 0],
    failures: { "extra/test_ending.py::test_ending": { type: null, message: "worker 'gw0' crashed" } },
  },
  conftest: { complete: false, counts: [0, 1, 0], failures: { "extra/bad_conftest/conftest.py": NO_ARCHIVE } },
  unfinished: { complete: false, failures: {} },
  unittest: {
    complete: true,
    counts: [1, 6, 2],
    failures: {
      "classic.test_archive": NO_ARCHIVE,
      "classic.test_desk.DeskCase.test_cap": { type: null, message: "unexpected success" },
      "classic.test_desk.DeskCase.test_days": { type, values: ["20", "0"] },
      "classic.test_desk.DeskCase.test_fine": { type, values: ["60", "75"], stdout: "counting the days\n" },
      "classic.test_desk.DeskCase.test_shelf": { ...SHELF, status: "error" },
      "classic.test_desk.StockCase": { status: "error", type: "TimeoutError", phase: "setup" },
    },
  },
};
