import path from "node:path";
import type { Host } from "../src/pytest/environments.ts";
import { searchFolders } from "../src/system/programs.ts";

/** The first of the usual folders that is on PATH and can be written, or else the one that install.sh uses. */
export function installFolder(
  { platform, home, env }: Host,
  canWrite: (folder: string) => boolean,
): { folder: string; onPath: boolean } {
  const { join, relative, resolve } = platform === "win32" ? path.win32 : path.posix;
  const isOnPath = (folder: string): boolean =>
    searchFolders(env, platform).some((entry) => relative(entry, folder) === "");
  const usual = join(home, ".local", "bin");
  const others = [join(home, "bin"), join(env.DENO_INSTALL ?? join(home, ".deno"), "bin"), "/usr/local/bin"];
  const folder = env.TESTIMONY_INSTALL_DIR
    ? resolve(env.TESTIMONY_INSTALL_DIR)
    : [usual, ...others].find((candidate) => isOnPath(candidate) && canWrite(candidate)) ?? usual;
  return { folder, onPath: isOnPath(folder) };
}
