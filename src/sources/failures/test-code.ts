// The files that may define a test: its own, the conftest.py files above it, and the helpers and data that they name.
import path from "node:path";
import { LIMITS } from "../../model/limits.ts";
import { isTestModule, parseNodeId } from "../../model/node-id.ts";
import { readTextOrNull, statOrNull } from "../../system/files.ts";
import { askGit } from "../../system/git.ts";

/** Texts by root-relative path. A text is null where it is unknown. */
export type TestCode = Map<string, string | null>;

export interface Tree {
  files: Iterable<string>;
  read(file: string): Promise<string | null>;
}

const TEST_FOLDER = /(?:^|\/)(?:(?:\w{1,255}_)?tests?(?:_\w{1,255})?|testing|testdata|__snapshots__)\//;
const IMPORT = /^[ \t]*(?:from|import|pytest_plugins)\b[^\n([]*(?:[([][^)\]]{0,5000})?/gm;

/** The file belongs to the tests, and not to the code that they test. */
export function isTestSide(file: string): boolean {
  return TEST_FOLDER.test(file) || isTestModule(file) || path.posix.basename(file) === "conftest.py";
}

function moduleName(file: string): string {
  const { name, dir } = path.posix.parse(file);
  return name === "__init__" ? path.posix.basename(dir) : name;
}

/** The words by which a text may refer to another file: a module's name, or a data file's. */
function referencesIn(file: string, text: string): Set<string> {
  const modules = (text.match(IMPORT) ?? []).flatMap((statement) => statement.match(/\w+/g) ?? []);
  const dataFiles = (text.match(/[\w.-]+/g) ?? []).filter((word) => word.includes("."));
  return new Set([...modules, ...dataFiles, `${moduleName(file)}.ambr`]);
}

/** What pytest imports on its way to a file. */
function importedAbove(file: string): string[] {
  const parts = file.split("/");
  return parts.flatMap((_, depth) =>
    ["conftest.py", "__init__.py"].map((name) => [...parts.slice(0, depth), name].join("/"))
  )
    .filter(isTestSide);
}

/** Gives a function from a test's id to its code, which reads each file once. */
export function codeReader(tree: Tree): (test: string) => Promise<TestCode> {
  const files = new Set(tree.files);
  const supporting = Map.groupBy(
    [...files].filter(isTestSide),
    (file) => file.endsWith(".py") ? moduleName(file) : path.posix.basename(file),
  );
  const texts = new Map<string, string | null>();
  const codes = new Map<string, TestCode>();

  return async (test) => {
    const own = parseNodeId(test).file;
    const code: TestCode = codes.get(own) ?? new Map();
    if (code.size > 0) return code;
    const wanted = new Set([own, ...importedAbove(own).filter((file) => files.has(file))]);
    for (const file of wanted) {
      if (!texts.has(file)) texts.set(file, (await tree.read(file))?.replaceAll("\r\n", "\n") ?? null);
      const text = texts.get(file) ?? null;
      code.set(file, text);
      if (text === null || !file.endsWith(".py")) continue;
      for (const name of referencesIn(file, text)) for (const other of supporting.get(name) ?? []) wanted.add(other);
    }
    codes.set(own, code);
    return code;
  };
}

/** A file's present text. Null for a large data file, and for a path that leads out of the project. */
export async function readFromDisk(root: string, file: string): Promise<string | null> {
  if (path.isAbsolute(file) || file.split(/[\\/]/).includes("..")) return null;
  const stats = await statOrNull(path.join(root, file));
  if (!stats?.isFile() || (stats.size > LIMITS.fieldChars && !file.endsWith(".py"))) return null;
  return await readTextOrNull(path.join(root, file)).catch(() => null);
}

/** The project as it was committed at a moment, or at HEAD if that is before its history. Null without git. */
export async function committedTree(root: string, atMs: number): Promise<Tree | null> {
  const options = { cwd: root };
  const before = `--before=${new Date(atMs).toISOString()}`;
  const commit = await askGit(["rev-list", "-1", "--first-parent", before, "HEAD", "--"], options) || "HEAD";
  const listing = await askGit(["ls-tree", "-r", "-z", "--name-only", commit], options);
  if (listing === null) return null;
  const files = new Set(listing.split("\0").filter(Boolean));
  const read = async (file: string): Promise<string | null> => {
    const text = files.has(file) ? await askGit(["cat-file", "blob", `${commit}:./${file}`], options) : null;
    return text === null ? null : `${text.replace(/^\ufeff/, "")}\n`;
  };
  return { files, read };
}
