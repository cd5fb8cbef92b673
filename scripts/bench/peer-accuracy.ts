// Scores `parse_pytest_output`, ours and pytest-evidence-mcp's, on the recorded pytest logs. Compile first.
//
//   deno run -A scripts/bench/peer-accuracy.ts
//
// The facts are each failure's presence, class, compared values and captured output, as the tests state them. A log
// need not show them all, so some are missing for any reader. A failure that never happened is a wrong fact.
import path from "node:path";
import { titleOf } from "../../src/formats/python/text.ts";
import { asArray, asObject, asString, type JsonObject } from "../../src/model/json.ts";
import { type Expected, recording, RECORDINGS, scenarioOf } from "../../tests/formats/python/recordings.ts";
import { BINARY } from "../../tests/support/binary.ts";
import { environmentFolder, prepareEnvironment } from "../python-environments.ts";
import { ROOT } from "../shell.ts";
import { type Command, timeSession } from "./peers/measure.ts";

type Grade = "right" | "missing" | "wrong";

const LOGS = RECORDINGS.filter((file) => file.endsWith(".log") && !/^(?:unittest|parallel)/.test(file));
const SERVERS: Record<string, Command> = {
  testimony: [BINARY, "mcp"],
  "pytest-evidence-mcp": [path.join(environmentFolder("peers"), "bin", "pytest-evidence-mcp")],
};

function gradeFailure(got: JsonObject | undefined, { type, values, stdout }: Expected): Grade[] {
  const printed = asString(got?.captured_stdout);
  const facts = [
    [true, got && true],
    [type, asString(got?.error_type)?.split(".").at(-1)],
    [values?.[0], got?.actual],
    [values?.[1], got?.expected],
    [stdout && true, printed?.includes(stdout?.trim() ?? "") || undefined],
  ];
  return facts.filter(([wanted]) => wanted)
    .map(([wanted, value]) => value === wanted ? "right" : value === null || value === undefined ? "missing" : "wrong");
}

/** A test may be listed again for its teardown or a subtest, which is no invention. */
function gradeLog(listed: JsonObject[], expected: Record<string, Expected>): Grade[] {
  const isAbout = (id: string) => (failure: JsonObject): boolean => {
    const name = asString(failure.test_name)?.replace(/^(?:\[doctest\]|ERROR collecting) /, "") ?? "";
    return name === titleOf(id) || name.startsWith(`${titleOf(id)} `);
  };
  const unclaimed = listed.toSorted((left, right) =>
    Number(left.outcome === "error") - Number(right.outcome === "error")
  );
  const grades = Object.entries(expected).flatMap(([id, facts]) => {
    // Two tests may share a title, so their values decide which is which.
    const alike = unclaimed.filter(isAbout(id));
    const got = alike.find(({ actual }) => actual === facts.values?.[0]) ?? alike[0];
    if (got) unclaimed.splice(unclaimed.indexOf(got), 1);
    return gradeFailure(got, facts);
  });
  const invented = unclaimed.filter((failure) => !Object.keys(expected).some((id) => isAbout(id)(failure)));
  return [...grades, ...invented.map((): Grade => "wrong")];
}

await prepareEnvironment("peers", path.join(ROOT, "scripts", "bench", "peers", "requirements.txt"));
const table: Record<string, Record<string, number>> = {};
for (const [name, command] of Object.entries(SERVERS)) {
  const score = table[name] = { logs: LOGS.length, right: 0, missing: 0, wrong: 0, refused: 0, "looks green": 0 };
  await timeSession(command, async (call) => {
    for (const file of LOGS) {
      const { failures = {}, complete } = scenarioOf(file) ?? {};
      const answer = await call("parse_pytest_output", { raw_text: recording(file) }).catch(() => undefined);
      const listed = asArray(answer?.failures).map(asObject);
      for (const grade of gradeLog(listed, failures)) score[grade]++;
      const isGreen = complete && Object.keys(failures).length === 0;
      if (!answer) score.refused++;
      else if (!isGreen && listed.length === 0 && (answer.verdict ?? "PASSED") === "PASSED") score["looks green"]++;
    }
  });
}
console.table(table);
