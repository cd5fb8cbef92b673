// The fields with which every answer about a run says where it came from, and how old it is.
import { z } from "zod";
import { hasOffset } from "../../model/time.ts";
import type { Evidence } from "../../sources/evidence.ts";
import { nullableText } from "../shapes.ts";

export const provenanceShape = z.object({
  run_id: z.string().describe("Give it back to get details from the same evidence"),
  source: z.string().describe("The kind of report, or that pytest was run"),
  stale: z.boolean().describe("The run may no longer describe the project"),
  stale_reasons: z.array(z.string()),
  generated_at: nullableText.describe("Local time, as the run itself records it"),
  age_seconds: z.number().nullable(),
});

export type Provenance = z.infer<typeof provenanceShape>;

function localTime(instant: number): string {
  const shifted = new Date(instant - new Date(instant).getTimezoneOffset() * 60_000);
  return shifted.toISOString().replace("Z", "000");
}

export function provenanceOf({ run_id, source, stale_reasons, run }: Evidence): Provenance {
  const stamp = run.started_at ?? "";
  const instant = Date.parse(stamp);
  const known = !Number.isNaN(instant);
  return {
    run_id,
    source,
    stale: stale_reasons.length > 0,
    stale_reasons,
    generated_at: known ? hasOffset(stamp) ? localTime(instant) : stamp : null,
    age_seconds: known ? Math.round((Date.now() - instant) / 100) / 10 : null,
  };
}

/** pytest-evidence-mcp's name for a run that it started, which its clients still expect from its two tools. */
export function chainProvenanceOf(evidence: Evidence): Provenance {
  return { ...provenanceOf(evidence), ...evidence.pytest && { source: "junitxml_subprocess" } };
}
