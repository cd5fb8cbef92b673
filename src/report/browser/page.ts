// Reads the data blocks of the file, and indexes them by test id.
import type { PageGroup, PageSummary, PageTest } from "../page-data.ts";
import type { Change, FlakyTest, GateDecision } from "../report.ts";

export interface Page extends PageSummary {
  tests: PageTest[];
  testById: Map<string, PageTest>;
  groupOf: Map<PageTest, PageGroup>;
  changeOf: Map<string, Change>;
  decisionOf: Map<string | null, GateDecision>;
  flakinessOf: Map<string, FlakyTest>;
}

async function readBlock<Data>(block: Element): Promise<Data> {
  const text = block.textContent ?? "";
  if (block.getAttribute("type") === "application/json") return JSON.parse(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return await new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"))).json();
}

function readBlocks<Data>(name: string): Promise<Data[]> {
  return Promise.all([...document.querySelectorAll(`script[data-block="${name}"]`)].map(readBlock<Data>));
}

function indexBy<Item, Key>(items: Item[] | undefined, keyOf: (item: Item) => Key): Map<Key, Item> {
  return new Map(items?.map((item) => [keyOf(item), item]));
}

export function testsOf(page: Pick<Page, "tests">, group: PageGroup): PageTest[] {
  return group.tests.flatMap((index) => page.tests[index] ?? []);
}

export async function loadPage(): Promise<Page> {
  // The summary is the last block, so a file that was cut short cannot pass for a smaller run.
  const [summary] = await readBlocks<PageSummary>("summary");
  if (!summary) throw new Error("The file is cut short.");
  const tests = (await readBlocks<PageTest[]>("tests")).flat();
  return {
    ...summary,
    tests,
    testById: indexBy(tests, ({ id }) => id),
    groupOf: new Map(summary.groups.flatMap((group) => testsOf({ tests }, group).map((test) => [test, group]))),
    changeOf: indexBy(summary.changes?.tests, ({ test }) => test),
    decisionOf: indexBy(summary.gate?.decisions, ({ test }) => test),
    flakinessOf: indexBy(summary.history?.flaky, ({ test }) => test),
  };
}
