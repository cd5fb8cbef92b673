// After `pip install .`, and in tox's environments, tests import a copy of the project that later edits do not reach.
import path from "node:path";
import type { Run } from "../model/run.ts";
import { namesIn, readTextOrNull } from "../system/files.ts";

const SOURCE_FOLDERS = ["src/", "lib/", ""];
const IN_PACKAGES = /^(.*[\\/](?:site|dist)-packages)[\\/](.+\.py)$/;
/** Build tools write the version into the copy. */
const STAMPED = /version_*\.py$/;

function textOf(...parts: string[]): Promise<string | null> {
  return readTextOrNull(path.join(...parts)).catch(() => null);
}

/** Sets a copy of the project apart from a library that merely shares a name with one of its folders. */
async function isInstalledFromDisk(packages: string, module: string): Promise<boolean> {
  for (const record of (await namesIn(packages)).filter((name) => name.endsWith(".dist-info"))) {
    if (!(await textOf(packages, record, "direct_url.json"))?.includes('"file:')) continue;
    if ((await textOf(packages, record, "RECORD"))?.split("\n").some((row) => row.startsWith(`${module},`))) {
      return true;
    }
  }
  return false;
}

async function outdatedCopy(root: string, imported: string[]): Promise<{ source: string; copy: string } | null> {
  for (const copy of imported.filter((file) => !STAMPED.test(file))) {
    const [, packages, inside] = IN_PACKAGES.exec(copy) ?? [];
    if (!packages || !inside) continue;
    const module = inside.replaceAll("\\", "/");
    for (const source of SOURCE_FOLDERS.map((folder) => folder + module)) {
      const text = await textOf(root, source);
      if (text === null) continue;
      if (text !== await textOf(copy) && await isInstalledFromDisk(packages, module)) return { source, copy };
      break;
    }
  }
  return null;
}

/** A run of other code than the project's is no pass of the project. */
export async function withCopyChecked(run: Run, root: string, imported: string[]): Promise<Run> {
  const outdated = await outdatedCopy(root, imported);
  if (!outdated) return run;
  const warning = `The tests imported ${outdated.copy}, an installed copy that differs from ${outdated.source}. ` +
    "Install the project again, best with `pip install -e .`, so that they run its present code.";
  return { ...run, complete: run.complete && run.counts.failed > 0, warnings: [...run.warnings, warning] };
}
