// The names in a run directory.
export const RUNS_FOLDER = "runs";
export const RUNS_URI = "testimony://runs";
export const TOP_FILES = ["summary.json", "junit.xml", "report.html", "report.md", "coverage.json", "coverage.md"];
/** In `tests/<test>/run-<n>/`. */
export const RUN_FILES = ["result.json", "transcript.json", "steps.json", "console.log", "trace.har"] as const;
export const REPORTERS = ["console", "json", "junit", "html", "markdown"] as const;
