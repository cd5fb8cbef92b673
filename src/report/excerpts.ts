import { locationOf, placeOf } from "../analysis/frames.ts";
import type { FailureGroup } from "../analysis/groups.ts";
import { redact, REDACTED } from "../analysis/redact.ts";
import { sourceAround, type SourceLine } from "../sources/source-lines.ts";
import type { Repository } from "./repository.ts";

/** Each costs a look at the disk. The other failures show the line that their report recorded. */
const MAX_TESTS = 2000;

/** A secret that spans lines is only recognised whole, and hiding it would put the line numbers out. */
function redacted(lines: SourceLine[] | null): SourceLine[] | null {
  const texts = redact(lines?.map(({ text }) => text).join("\n") ?? "").split("\n");
  return lines?.length === texts.length ? lines.map(({ line }, index) => ({ line, text: texts[index] ?? "" })) : null;
}

/** The source around the place where each test failed, by test id. Each cause's first test comes first. */
export async function readExcerpts(groups: FailureGroup[], repository: Repository): Promise<Map<string, SourceLine[]>> {
  const tests = [...groups.map(({ tests }) => tests[0]), ...groups.flatMap(({ tests }) => tests.slice(1))];
  const byPlace = new Map<string, SourceLine[] | null>();
  const excerpts = new Map<string, SourceLine[]>();
  for (const test of tests.slice(0, MAX_TESTS)) {
    const location = locationOf(test.failure);
    const file = location && repository.find(location.file, test);
    if (!location || !file) continue;
    // The recorded line was redacted, and is compared with the file only as far as it is intact.
    const frame = { ...location, file, source: location.source?.split(REDACTED)[0] };
    const place = placeOf(frame);
    if (!byPlace.has(place)) byPlace.set(place, redacted(await sourceAround(frame, repository.root)));
    const lines = byPlace.get(place);
    if (lines) excerpts.set(test.id, lines);
  }
  return excerpts;
}
