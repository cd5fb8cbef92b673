import { isAbsolutePath, placeOf } from "../../analysis/frames.ts";
import type { Style } from "../../system/terminal.ts";
import type { DiffResult, Finding } from "./shape.ts";
import { strictObjection } from "./strict.ts";

const NAMES_PER_CATEGORY = 50;

/** A name with a line break must not pass for two names, or for a verdict. */
function oneLine(text: string): string {
  return text.replaceAll("\n", "\\n");
}

function section<Item>(title: string, items: Item[] = [], describe: (item: Item) => string): string[] {
  if (items.length === 0) return [];
  const rest = items.length - NAMES_PER_CATEGORY;
  const lines = items.slice(0, NAMES_PER_CATEGORY).map((item) => `  ${describe(item)}`);
  return ["", `${title} (${items.length}):`, ...lines, ...(rest > 0 ? [`  and ${rest} more`] : [])];
}

function evidenceLine({ cause, location }: Finding, style: Style): string {
  const place = location && oneLine(placeOf(location));
  const link = place && (isAbsolutePath(location.file) ? style.link(place, location.file, location.line) : place);
  const parts = [cause, link && style.dim(`at ${link}`)].filter(Boolean);
  return parts.length > 0 ? `\n      ${parts.join("  ")}` : "";
}

export function diffView(result: DiffResult, style: Style, strict: boolean): string {
  const { verdict, tests } = result;
  const findings = new Map(result.findings.map((finding) => [finding.test, finding]));
  const statuses = new Map(result.statuses?.map((entry) => [entry.test, entry]));
  const causes = new Map(result.cause_changed.map((entry) => [entry.test, entry]));

  const describe = (missing: string) => (test: string): string => {
    const [finding, status, cause] = [findings.get(test), statuses.get(test), causes.get(test)];
    const name = oneLine(test);
    if (finding) {
      const note = `[${finding.severity}] ${finding.rule} ${finding.evidence}`;
      return `${name}  ${style.dim(note)}${evidenceLine(finding, style)}`;
    }
    if (status) return `${name}  ${style.dim(`base=${status.base ?? missing} head=${status.head ?? missing}`)}`;
    if (!cause) return name;
    return `${name}  ${style.yellow("cause changed")}\n      was: ${cause.before}\n      now: ${cause.after}`;
  };
  const category = (title: string, names?: string[]): string[] => section(title, names, describe("absent"));

  const objection = strict ? strictObjection(result) : null;
  const paint = verdict === "REGRESSED"
    ? style.red
    : verdict === "INCOMPLETE" || objection
    ? style.yellow
    : style.green;
  const headline = style.bold(paint(verdict));
  const strictNote = objection ? ` --strict fails on ${objection.reason}.` : "";
  return [
    objection ? `${headline}.${strictNote}` : headline,
    ...category(style.red("Regressions"), tests?.regressions),
    ...section(
      style.yellow("Silenced"),
      result.silenced,
      ({ test, how }) => `${oneLine(test)}  was failing, now ${how}`,
    ),
    ...category(style.green("Fixes"), tests?.fixes),
    ...category("Added", tests?.added),
    ...category("Removed", tests?.removed),
    ...category("Still failing", tests?.still_failing),
    ...category("Other changes", tests?.other_changes),
    ...section(style.yellow("Unknown"), tests?.unknown, describe("unknown")),
    ...category("Unchanged", tests?.unchanged),
    ...section(style.yellow("Warnings"), result.warnings, oneLine),
    "",
    headline + result.summary.slice(verdict.length) + strictNote,
  ].join("\n");
}
