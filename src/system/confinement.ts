import { readlink, realpath } from "node:fs/promises";
import path from "node:path";
import { ExpectedError } from "../model/errors.ts";
import { isInside } from "./files.ts";

const MAX_LINK_HOPS = 40;

/** Where a path leads, also when its last parts do not exist yet or it is a link to something that does not. */
async function destinationOf(file: string, hops = 0): Promise<string> {
  const real = await realpath(file).catch(() => null);
  const parent = path.dirname(file);
  if (real !== null || parent === file) return real ?? file;
  const folder = await destinationOf(parent, hops);
  const target = hops < MAX_LINK_HOPS ? await readlink(file).catch(() => null) : null;
  return target === null
    ? path.join(folder, path.basename(file))
    : destinationOf(path.resolve(folder, target), hops + 1);
}

export async function isConfined(file: string, root: string | undefined): Promise<boolean> {
  return root === undefined || isInside(root, await destinationOf(path.resolve(root, file)));
}

/** Refuses a path that leads out of `root`, a real path. Without a root, every path is allowed. */
export async function confine(file: string, root: string | undefined): Promise<void> {
  if (await isConfined(file, root)) return;
  throw new ExpectedError(
    "PathOutsideRootError",
    `${file} leads outside the folder that this server serves. Name a path inside it.`,
  );
}
