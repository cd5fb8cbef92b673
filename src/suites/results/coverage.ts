// What a run exercised: targets, tags, kinds of assertion, endings, and which tools were and were not called.
import { compareText, plural } from "../../model/text.ts";
import type { Coverage, Rows } from "./coverage-shape.ts";
import type { StoredSummary } from "./stored-runs.ts";

function rowsOf(entries: [name: string, passed: boolean][]): Rows {
  return [...Map.groupBy(entries, ([name]) => name)]
    .map(([name, group]) => ({ name, count: group.length, passed: group.filter(([, passed]) => passed).length }))
    .sort((left, right) => right.count - left.count || compareText(left.name, right.name));
}

function unlessEmpty<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}

function toolsOf({ tests }: StoredSummary): NonNullable<Coverage["tools"]> {
  const declared = new Set(tests.flatMap(({ declared_tools }) => declared_tools ?? []));
  const calls = tests.flatMap(({ runs }, test) =>
    runs.flatMap((run) => run.tool_calls?.map(({ Name }) => ({ Name, test })) ?? [])
  );
  const byName = Map.groupBy(calls, ({ Name }) => Name);
  return [...new Set([...byName.keys(), ...declared])].map((name) => {
    const made = byName.get(name) ?? [];
    const inTests = new Set(made.map(({ test }) => test)).size;
    return { name, calls: made.length, tests: inTests, ...declared.has(name) && { declared: true } };
  }).sort((left, right) => right.calls - left.calls || compareText(left.name, right.name));
}

export function coverageOf(summary: StoredSummary): Coverage {
  const { tests } = summary;
  const runs = tests.flatMap((test) => test.runs);
  const tools = toolsOf(summary);
  const firstWord = (text: string): string => text.split(/[ :]/, 1)[0] ?? "";
  const verdicts = runs.flatMap(({ assertions }) => assertions ?? []);
  return {
    tests: tests.length,
    runs: runs.length,
    targets: rowsOf(tests.map(({ target, passed }) => [target, passed])),
    tags: unlessEmpty(
      rowsOf(tests.flatMap(({ tags = [], passed }) => tags.map((tag): [string, boolean] => [tag, passed]))),
    ),
    assertions: unlessEmpty(rowsOf(verdicts.map(({ name, pass }) => [firstWord(name), pass]))),
    stop_reasons: unlessEmpty(
      rowsOf(runs.filter((run) => run.stop_reason).map((run) => [firstWord(run.stop_reason ?? ""), run.passed])),
    ),
    tools: unlessEmpty(tools),
    uncalled_tools: unlessEmpty(tools.filter(({ calls }) => calls === 0).map(({ name }) => name)),
  };
}

/** Markdown that also reads well in a terminal. `quote` makes a name from a server safe for where the text goes. */
export function coverageText(coverage: Coverage, quote: (name: string) => string = String): string {
  const { tests, runs, tools = [], uncalled_tools = [] } = coverage;
  const called = `${tools.length - uncalled_tools.length} of ${plural(tools.length, "tool")} called`;
  const verdict = `Coverage: ${plural(tests, "test")}, ${plural(runs, "run")}, ${called}`;
  const counted = (list: Rows = []): string[] =>
    list.map((row) => `${quote(row.name)}: ${row.passed} of ${row.count} passed`);
  const sections = {
    Tools: tools.map(({ name, calls, tests }) =>
      `${quote(name)}: ${calls > 0 ? `${plural(calls, "call")} in ${plural(tests, "test")}` : "never called"}`
    ),
    Targets: counted(coverage.targets),
    Tags: counted(coverage.tags),
    Assertions: counted(coverage.assertions),
    "Stop reasons": counted(coverage.stop_reasons),
  };
  const blocks = Object.entries(sections).filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => `## ${title}\n${lines.map((line) => `- ${line}`).join("\n")}`);
  return `${[verdict, ...blocks, verdict].join("\n\n")}\n`;
}
