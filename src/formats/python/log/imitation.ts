import { type Block, isCaptured } from "./blocks.ts";
import { isReportBanner } from "./sessions.ts";

/** The blocks between a banner that pytest would not print twice and a closing line that is not the session's. */
export function imitatedBlocks(report: Block[], closed: boolean): Set<number> {
  const imitated = new Set<number>();
  const banners = new Set<string>();
  let repeatedAt: number | undefined;
  let bannersFrom: number | undefined;
  const mark = (from: number, to: number) => {
    for (let index = from; index <= to; index++) imitated.add(index);
  };
  report.forEach((block, index) => {
    if (block.kind === "closing") {
      mark(repeatedAt ?? bannersFrom ?? index, index);
      repeatedAt = bannersFrom = undefined;
    } else if (block.kind === "heading" || isCaptured(block)) {
      bannersFrom = undefined;
      // A log that was cut at the top has lost its banner.
      if (banners.size === 0 && block.kind === "heading" && !block.title.startsWith("ERROR")) banners.add("FAILURES");
    } else if (isReportBanner(block)) {
      bannersFrom ??= index;
      const isRepeat = /^(?:ERRORS|FAILURES)$/.test(block.title) &&
        (banners.has(block.title) || banners.has("FAILURES"));
      if (isRepeat) repeatedAt ??= index;
      banners.add(block.title);
    }
  });
  if (!closed && repeatedAt !== undefined) mark(repeatedAt, report.length);
  return imitated;
}
