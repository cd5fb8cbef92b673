import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import process from "node:process";

export type ProcessRow = [pid: number, parent: number];

function rowFromProc(pid: string): ProcessRow[] {
  try {
    const status = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The command's name is in brackets and may hold anything; the state and the parent follow it.
    return [[Number(pid), Number(status.slice(status.lastIndexOf(")") + 2).split(" ")[1])]];
  } catch {
    return [];
  }
}

/** Every process with its parent. Linux is read through /proc, since slim containers have no `ps`. */
export function processTable(): ProcessRow[] {
  // There taskkill walks the tree itself.
  if (process.platform === "win32") return [];
  try {
    if (process.platform === "linux") {
      return readdirSync("/proc").filter((name) => /^\d+$/.test(name)).flatMap(rowFromProc);
    }
    const { stdout } = spawnSync("/bin/ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" });
    return [...stdout.matchAll(/\b(\d+) +(\d+)/g)].map(([, pid, parent]) => [Number(pid), Number(parent)]);
  } catch {
    return [];
  }
}

export function descendantsOf(root: number, table: ProcessRow[]): number[] {
  const found = new Set([root]);
  for (const ancestor of found) {
    for (const [pid, parent] of table) if (parent === ancestor) found.add(pid);
  }
  return [...found].slice(1);
}
