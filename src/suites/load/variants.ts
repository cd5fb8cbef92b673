// One written test becomes one test for each of its cases and languages.
import { ExpectedError } from "../../model/errors.ts";
import { isObject } from "../../model/json.ts";
import { asText, parseJson } from "../values.ts";
import type { TestSpec } from "./suite-shape.ts";

type Case = NonNullable<TestSpec["cases"]>[number];

/**
 * Rows of RFC 4180 text, with the separator that its first line uses. Spaces that lead a cell are dropped.
 * Null where a quote is left open.
 */
export function parseCsv(text: string): string[][] | null {
  const separator = /[,;\t]/.exec(text.split(/[\r\n]/, 1)[0] ?? "")?.[0] ?? ",";
  const rows: string[][] = [];
  let row: string[] = [];
  let cell = "";
  let quoted = false;
  const ended = `${text.replace(/\r\n?/g, "\n")}\n`;
  for (let index = 0; index < ended.length; index++) {
    const character = ended.charAt(index);
    if (character === " " && !quoted && cell === "") continue;
    if (character === '"' && quoted && ended[index + 1] === '"') cell += ended[++index];
    else if (character === '"' && (quoted || cell === "")) quoted = !quoted;
    else if (quoted || (character !== separator && character !== "\n")) cell += character;
    else {
      row.push(cell);
      cell = "";
      if (character === separator) continue;
      if (row.some(Boolean)) rows.push(row);
      row = [];
    }
  }
  return quoted ? null : rows;
}

function recordsOf(text: string, file: string): unknown {
  if (file.toLowerCase().endsWith(".json")) return parseJson(text);
  const [header = [], ...rows] = parseCsv(text) ?? [];
  const uneven = rows.findIndex((row) => row.length !== header.length);
  if (uneven < 0) return rows.map((row) => Object.fromEntries(header.map((key, index) => [key.trim(), row[index]])));
  throw new ExpectedError(
    "SuiteError",
    `Row ${uneven + 2} of ${file} does not have the header's ${header.length} cells.`,
  );
}

export function parseCases(text: string, file: string): Case[] {
  const records = recordsOf(text, file);
  if (!Array.isArray(records) || records.length === 0 || !records.every(isObject)) {
    throw new ExpectedError("SuiteError", `${file} holds no cases. It must be CSV with a header, or a JSON list.`);
  }
  return records.map(({ name, ...vars }) => ({
    name: name ? asText(name) : undefined,
    vars: Object.fromEntries(Object.entries(vars).map(([key, value]) => [key, asText(value)])),
  }));
}

function variant(test: TestSpec, label: string, tag: string, vars: Record<string, string>): TestSpec {
  return { ...test, name: `${test.name} [${label}]`, tags: [...test.tags ?? [], tag], vars: { ...test.vars, ...vars } };
}

export function variantsOf({ cases, languages, ...test }: TestSpec): TestSpec[] {
  const byCase = cases?.map(({ name, vars }, index) => {
    const label = name ?? `case ${index + 1}`;
    return variant(test, label, `case:${label}`, vars);
  });
  return (byCase ?? [test]).flatMap((each) =>
    languages?.map((language) => ({
      ...variant(each, language, `lang:${language}`, { language }),
      persona: each.scenario && { ...each.persona, language },
    })) ?? each
  );
}
