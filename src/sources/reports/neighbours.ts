// Which of the files in a folder or an archive are worth opening. A file that the user names is always opened.
import path from "node:path";

/** Source and documents are among these because they often quote a runner's output. */
const NEVER_A_REPORT = new Set([
  "png jpg jpeg gif webp ico svg mp4 webm mov pdf ttf otf woff woff2 eot",
  "class jar war ear aar apk whl egg nupkg pyc pyd so dll dylib exe pdb o a rlib rmeta wasm node",
  "bin exec idx db sqlite lock map snap tar tgz bz2 xz zst 7z",
  "py pyi ipynb js mjs cjs jsx ts mts cts tsx java kt kts scala groovy gradle go rs rb php cs fs c h cc cpp hpp sh",
  "html htm css md rst toml ini cfg yml yaml properties csv",
].flatMap((group) => group.split(" ")));

const DEPENDENCY_FOLDERS = new Set(["node_modules", "site-packages", "__pycache__", "__MACOSX"]);
const RUNNERS_OWN_NAME = /^(?:TEST-.*\.xml|junit\.xml|testng-results\.xml|\.report\.json|.*\.trx)$/;
const REPORT_EXTENSION = /\.(?:xml|tap|jsonl|ndjson)$|(?:report|results?)\.json$/i;
const SUITE_ATTEMPT = /(?:^|\/)tests\/[a-z0-9-]+\/run-\d+\//;

export function isSkippedFolder(name: string): boolean {
  return name.startsWith(".") || DEPENDENCY_FOLDERS.has(name);
}

export function mayBeReport(name: string): boolean {
  return !NEVER_A_REPORT.has(path.posix.extname(name.replace(/\.gz$/i, "")).slice(1).toLowerCase());
}

/** A runner that is killed leaves its report empty or full of zeros. Passing over that file would hide its tests. */
export function isMeantAsReport(file: string, empty: boolean): boolean {
  const name = path.posix.basename(file);
  return RUNNERS_OWN_NAME.test(name) || (empty && REPORT_EXTENSION.test(name));
}

/** Leaves out what a suite run keeps beside its junit.xml: its summary, and transcripts that may quote anything. */
export function withoutSuiteArtifacts<Item>(items: Item[], pathOf: (item: Item) => string): Item[] {
  const paths = new Set(items.map(pathOf));
  const runFolderOf = (file: string): string => {
    const attempt = SUITE_ATTEMPT.exec(file);
    return attempt ? file.slice(0, attempt.index) : path.posix.dirname(file);
  };
  const isSuiteRun = (folder: string): boolean =>
    paths.has(path.posix.join(folder, "junit.xml")) && paths.has(path.posix.join(folder, "summary.json"));
  const runs = new Set(
    [...paths].filter((file) => SUITE_ATTEMPT.test(file)).map((file) => runFolderOf(file) || ".").filter(isSuiteRun),
  );
  if (runs.size === 0) return items;
  return items.filter((item) => {
    const file = pathOf(item);
    const isArtifact = SUITE_ATTEMPT.test(file) || /(?:^|\/)(?:summary\.json|report\.html|coverage\.\w+)$/.test(file);
    return !(isArtifact && runs.has(runFolderOf(file) || "."));
  });
}
