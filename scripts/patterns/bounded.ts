/** Expressions that would be slow on a long line and never see one: how each starts, and what keeps its text short. */
export const BOUNDED: Record<string, [start: string, reason: string][]> = {
  "src/formats/encoding.ts": [[String.raw`^\s*<\?xml`, "SNIFFED_BYTES"]],
  "src/formats/evidence/dotnet.ts": [
    [String.raw`^(?:\d+\) +)?\p{L}`, "matchShort"],
    ["(?:[.+]<>c", "a part of a match of matchShort"],
  ],
  "src/formats/evidence/go.ts": [[String.raw`^\s*(\S.*\.(?:go|s))`, "matchShort"]],
  "src/formats/lines/tap-diagnostics.ts": [[String.raw`([^(\n]+):`, "a slice of 1,000"]],
  "src/formats/python/log/anchor.ts": [["", "LONGEST"]],
  "src/formats/python/log/notices.ts": [["^(?:(?:Error: )?Process", "a slice of 4,000"]],
  "src/formats/python/log/titles.ts": [[String.raw`^[^\s[]+(?:\[`, "a slice of 2,000"]],
  "src/formats/python/reports/json-report.ts": [[String.raw`, \d+, `, "a slice of 4,000"]],
  "src/formats/python/terminal/channels.ts": [[String.raw`(\d{4}[-/]`, "LONGEST_PREFIX"]],
  "src/formats/python/unittest/names.ts": [[String.raw`([\p{L}_]`, "used only after an anchor"]],
  "src/formats/python/unittest/session.ts": [["(ok|FAIL", "a slice of 1,100"]],
};
