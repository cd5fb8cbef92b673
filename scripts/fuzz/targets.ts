// Every parser that we wrote. A new format of report needs only a sample; any other parser needs a line here.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { redact } from "../../src/analysis/redact.ts";
import { inspect } from "../../src/fixture/inspect.ts";
import { readQuarantine } from "../../src/ledger/gate/quarantine.ts";
import { messageOf } from "../../src/model/errors.ts";
import { parseIni } from "../../src/pytest/ini.ts";
import { framesOfTest } from "../../src/pytest/stack-dump.ts";
import { loadProject } from "../../src/suites/load/project.ts";
import { parseSuite } from "../../src/suites/load/suite.ts";
import { encode } from "./mutate.ts";
import { refused, reportTargets } from "./report-targets.ts";
import { samplesIn, type Target } from "./target.ts";

/** Put together here, so that no scanner takes the source for a leak. */
const TOKEN = ["ghp", "Zq7".repeat(12)].join("_");

function checkIni(text: string): boolean {
  try {
    return parseIni(text).size > 0;
  } catch (error) {
    if (!/^line \d+ is neither/.test(messageOf(error))) throw error;
    return false;
  }
}

function checkRedaction(text: string): boolean {
  assert.ok(!redact(`${text}\n${TOKEN}\n`).includes(TOKEN), "A token on a line of its own is not hidden");
  return redact(text) !== text;
}

function target(name: string, patterns: string[], check: Target["check"]): Target {
  return { name, samples: samplesIn(...patterns), check };
}

/** `folder` is for the parsers that take a file. */
export async function allTargets(folder: string): Promise<Target[]> {
  const saved = (name: string, content: string | Uint8Array): string => {
    writeFileSync(path.join(folder, name), content);
    return name;
  };
  const fixtures = ["json", "jsonl", "yaml", "toml"].map((extension) =>
    target(`fixture-${extension}`, [`fixtures/fuzz/data/*.${extension}`], async (text, random) => {
      return (await inspect(saved(`data.${extension}`, encode(text, random)), { cwd: folder })).valid;
    })
  );
  const work = { signal: new AbortController().signal, progress() {}, log() {} };
  const configured = (text: string) => loadProject({ ...work, cwd: folder, config: saved("config.yaml", text) });
  const project = await configured("");
  return [
    ...await reportTargets(),
    ...fixtures,
    target("ini", ["fixtures/**/*.ini"], checkIni),
    target("redaction", ["fixtures/fuzz/secrets.txt"], checkRedaction),
    target("stack-dump", ["fixtures/fuzz/stacks.txt"], (text) => {
      return framesOfTest(text, "tests/test_cart.py::test_total").length > 0;
    }),
    target("quarantine", ["fixtures/fuzz/quarantine.yaml"], async (text) => {
      return await readQuarantine(folder, saved("quarantine.yaml", text)).catch(refused) !== undefined;
    }),
    target("suite-config", ["fixtures/fuzz/suites/config.yaml"], async (text) => {
      const loaded = await configured(text).catch(refused);
      return loaded?.problems.length === 0;
    }),
    target("suite", ["fixtures/fuzz/suites/suite-*.yaml"], async (text) => {
      const loaded = await parseSuite(text, path.join(folder, "suite.yaml"), project).catch(refused);
      return loaded?.problems.length === 0;
    }),
  ];
}
