/** Expressions that are slow on a long line: how each starts, and what keeps its text short or excuses it. */
export const BOUNDED: Record<string, [start: string, reason: string][]> = {
  "src/cli/output.ts": [["postgres(?:ql)?:", "the system's limit on an argument"]],
  "src/formats/encoding.ts": [[String.raw`^\s*<\?xml`, "SNIFFED_BYTES"]],
  "src/formats/evidence/dotnet.ts": [
    [String.raw`^(?:\d+\) +)?\p{L}`, "matchShort"],
    ["(?:[.+]<>c", "a part of a match of matchShort"],
  ],
  "src/formats/evidence/go.ts": [[String.raw`^\s*(\S.*\.(?:go|s))`, "matchShort"]],
  "src/formats/lines/tap-diagnostics.ts": [[String.raw`([^(\n]+):`, "a slice of 1,000"]],
  "src/formats/python/log/anchor.ts": [["", "LONGEST"]],
  "src/formats/python/log/failures.ts": [[String.raw`([^\\/]{1,255})$`, "a slice of 255"]],
  "src/formats/python/log/notices.ts": [["^(?:(?:Error: )?Process", "a slice of 4,000"]],
  "src/formats/python/log/titles.ts": [[String.raw`^[^\s[]+(?:\[`, "a slice of 2,000"]],
  "src/formats/python/reports/json-report.ts": [[String.raw`, \d+, `, "a slice of 4,000"]],
  "src/formats/python/terminal/channels.ts": [[String.raw`(\d{4}[-/]`, "LONGEST_PREFIX"]],
  "src/formats/python/unittest/names.ts": [[String.raw`([\p{L}_]`, "used only after an anchor"]],
  "src/formats/python/unittest/session.ts": [["(ok|FAIL", "a slice of 1,100"]],
  "src/pytest/installed-copy.ts": [[String.raw`^(.*[\\/]`, "the path of a module that Python loaded"]],
  "src/report/wording.ts": [[String.raw`\B(?=`, "the digits of a number"]],
  "src/suites/load/yaml-file.ts": [[String.raw`(\$?)\$\{`, "linear, if slow, and it reads only the user's own suite"]],
  "src/suites/secrets/secrets.ts": [[
    String.raw`\$\{(\w+)`,
    "linear, if slow, and it reads only the user's own config",
  ]],
  "src/suites/models/budget.ts": [[String.raw`\.?0+$`, "the digits of a number"]],
};
