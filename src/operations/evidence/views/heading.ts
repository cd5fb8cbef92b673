import type { Counts, Verdict } from "../../../model/run.ts";
import type { Style } from "../../../system/terminal.ts";
import { countsText, verdictText } from "../../text.ts";
import type { Provenance } from "../provenance.ts";

const UNITS: [seconds: number, name: string][] = [[86_400, "d"], [3600, "h"], [60, "min"], [1, "s"]];

export function verdictLine(
  { verdict, counts, stale, complete }: { verdict: Verdict; counts: Counts; complete: boolean; stale?: boolean },
  style: Style,
): string {
  const doubts = [stale ? "STALE" : [], !complete && verdict === "FAILED" ? "INCOMPLETE" : []].flat();
  return `${verdictText(verdict, style)}${doubts.length > 0 ? style.yellow(` (${doubts.join(", ")})`) : ""}: ${
    countsText(counts)
  }`;
}

export function provenanceLines({ run_id, source, age_seconds, stale_reasons }: Provenance, style: Style): string[] {
  const unit = UNITS.find(([seconds]) => (age_seconds ?? 0) >= seconds);
  const age = unit && age_seconds !== null ? `, ${Math.round(age_seconds / unit[0])} ${unit[1]} old` : "";
  const origin = source === "junitxml_subprocess" || source === "pytest_run" ? "a pytest run" : source;
  return [
    style.dim(`run ${run_id}, from ${origin}${age}`),
    ...stale_reasons.map((reason) => `${style.yellow("stale:")} ${reason}`),
  ];
}
