// Remakes fixtures/recorded/pytest from the project in fixtures/broken/library.
//
//   deno run -A scripts/record/pytest.ts [PYTHON...]
//
// Each interpreter that is named adds recordings of its own unittest.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import process from "node:process";
import { environmentFolder, prepareEnvironments, pythonOf } from "../python-environments.ts";
import { ROOT } from "../shell.ts";

const TARGET = path.join(ROOT, "fixtures", "recorded", "pytest");
const JSON_REPORT = "--json-report --json-report-omit keywords --json-report-file=report";
const REPORT_LOG = "--report-log=report";

/** File, environment, and arguments. Leading `NAME=value` words are variables. A file's name starts with its scenario. */
const PYTEST_RUNS = [
  ["main-7.log", "pytest7", ""],
  ["main-7-line.log", "pytest7", "--tb=line"],
  ["main-7-xdist-v.log", "pytest7", "-n2 -v --tb=short"],
  ["main-8-q-short.log", "pytest8", "-q --tb=short"],
  ["main-8-uncaptured-v.log", "pytest8", "-s -v --tb=short"],
  ["main-8-no-summary.log", "pytest8", "-rN --tb=short"],
  ["main-8-ci-colour.log", "pytest8", "CI=true --color=yes --tb=short -rA"],
  ["main-9-vv-locals.log", "pytest9", "-vv -l --tb=long"],
  ["main-8-classic.log", "pytest8", "-o console_output_style=classic --tb=short"],
  ["main-9-line.log", "pytest9", "--tb=line"],
  ["main-9-native.log", "pytest9", "--tb=native"],
  ["main-9-no.log", "pytest9", "COLUMNS=200 --tb=no"],
  ["main-9-live-log.log", "pytest9", "-o log_cli=true --tb=short"],
  ["main-sugar.log", "plugins", "--force-sugar --tb=short"],
  ["main.json", "plugins", JSON_REPORT],
  ["main.jsonl", "plugins", `${REPORT_LOG} --tb=short`],
  ["passing.log", "pytest9", "extra/test_passing.py -rA"],
  ["passing-q.log", "pytest7", "extra/test_passing.py -q"],
  ["passing-uncaptured.log", "pytest8", "extra/test_passing.py -s"],
  ["nested.log", "pytest9", "extra/test_nested.py -k 'outer or after'"],
  ["nested-q.log", "pytest8", "extra/test_nested.py -k 'outer or after' -q -rN"],
  ["retried.log", "plugins", "extra/test_retried.py -v --reruns=1 -k 'second or never'"],
  ["retried.json", "plugins", `extra/test_retried.py --reruns=1 -k 'second or never' ${JSON_REPORT}`],
  ["retried.jsonl", "plugins", `extra/test_retried.py --reruns=1 -k 'second or never' ${REPORT_LOG}`],
  ["subtests.log", "pytest9", "extra/test_retried.py -k 'genres or sizes'"],
  ["subtests-v.log", "pytest9", "extra/test_retried.py -k 'genres or sizes' -v"],
  ["subtests.jsonl", "plugins", `extra/test_retried.py -k 'genres or sizes' ${REPORT_LOG}`],
  ["uncollected.log", "pytest8", "extra/test_bad_import.py extra/test_bad_syntax.py -q"],
  ["uncollected.json", "plugins", `extra/test_bad_import.py extra/test_bad_syntax.py ${JSON_REPORT}`],
  ["stopped.log", "pytest9", "tests/test_fines.py -x"],
  ["stopped.json", "plugins", `tests/test_fines.py -x ${JSON_REPORT}`],
  ["crash.log", "pytest9", "ENDING=crash extra/test_ending.py -v"],
  ["worker.log", "pytest9", "ENDING=exit extra/test_ending.py -n1"],
  ["worker.json", "plugins", `ENDING=exit extra/test_ending.py -n1 ${JSON_REPORT}`],
  ["worker.jsonl", "plugins", `ENDING=exit extra/test_ending.py -n1 ${REPORT_LOG}`],
  ["timeout.log", "plugins", "ENDING=hang extra/test_ending.py -v --timeout=1 --timeout-method=thread"],
  ["conftest.log", "pytest9", "extra/bad_conftest"],
  ["unfinished-exit.log", "pytest7", "ENDING=exit extra/test_ending.py"],
  ["unfinished-exit.jsonl", "plugins", `ENDING=exit extra/test_ending.py ${REPORT_LOG}`],
  ["unfinished-interrupt.log", "pytest9", "ENDING=interrupt extra/test_ending.py -q"],
  ["unfinished-interrupt.json", "plugins", `ENDING=interrupt extra/test_ending.py ${JSON_REPORT}`],
  ["unfinished-quit.log", "pytest8", "ENDING=quit extra/test_ending.py"],
  ["unfinished-quit.json", "plugins", `ENDING=quit extra/test_ending.py ${JSON_REPORT}`],
  ["unfinished-internal.log", "pytest9", "extra/bad_hook"],
  ["unfinished-option.log", "pytest9", "--no-such-option"],
  ["unfinished-path.log", "pytest8", "tests/test_absent.py"],
  ["unfinished-coverage.log", "plugins", "tests -k nothing_due --cov=lending --cov-fail-under=99"],
] as const;

await prepareEnvironments();
const project = realpathSync(mkdtempSync(path.join(tmpdir(), "library-")));
cpSync(path.join(ROOT, "fixtures", "broken", "library"), project, { recursive: true });
mkdirSync(TARGET, { recursive: true });

function record(file: string, python: string, command: string, ownFolder = ""): void {
  const words = command.match(/^(?:[A-Z]+=\S+ )*/)?.[0] ?? "";
  const script = `${words}"${python}" -m ${command.slice(words.length)} 2>&1`;
  const env = { PATH: process.env.PATH, COLUMNS: "80", PYTHONDONTWRITEBYTECODE: "1", PYTHONUNBUFFERED: "1" };
  const { stdout } = spawnSync("sh", ["-c", script], { cwd: project, env, encoding: "utf8" });
  const base = spawnSync(python, ["-c", "import sys; print(sys.base_prefix, end='')"], { encoding: "utf8" }).stdout;
  const venv = "/home/dev/library/.venv";
  const places = ownFolder ? { [realpathSync(ownFolder)]: venv, [ownFolder]: venv } : {};
  let neutral = file.endsWith(".log") ? stdout : readFileSync(path.join(project, "report"), "utf8");
  for (const [from, to] of Object.entries({ [project]: "/home/dev/library", ...places, [base]: "/opt/python" })) {
    // pytest gives a path from the project where that is shorter.
    if (from !== project) neutral = neutral.replaceAll(path.relative(project, from), to);
    neutral = neutral.replaceAll(from, to);
  }
  neutral = neutral.replace(/pytest-of-\w+/g, "pytest-of-dev");
  writeFileSync(path.join(TARGET, file), neutral);
}

for (const [file, environment, options] of PYTEST_RUNS) {
  const command = options.replace(/^(?:[A-Z]+=\S+ )*/, "$&pytest ");
  record(file, pythonOf(environment), command, environmentFolder(environment));
}
record(
  "unittest-django.log",
  pythonOf("plugins"),
  "django test classic -v2 --settings=classic.settings",
  environmentFolder("plugins"),
);
record(
  "parallel.log",
  pythonOf("plugins"),
  "django test classic.test_desk --parallel=2 --settings=classic.settings -k test_shelf -k test_stock",
  environmentFolder("plugins"),
);
for (const python of process.argv.slice(2)) {
  const version = spawnSync(python, ["-V"], { encoding: "utf8" }).stdout.match(/\d+\.\d+/)?.[0];
  record(`unittest-${version}.log`, python, "unittest discover -s classic -t . --buffer");
  record(`unittest-${version}-v.log`, python, "unittest discover -s classic -t . -v");
}
rmSync(project, { recursive: true });
