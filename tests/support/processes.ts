import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

/** Waits for a condition. The limit is only there to end a test that would otherwise hang. */
export async function eventually(holds: () => boolean | Promise<boolean>, what: string) {
  for (let tries = 0; tries < 1200; tries++) {
    if (await holds()) return;
    await sleep(50);
  }
  assert.fail(`Never happened: ${what}`);
}

export function isAlive(pid: number) {
  try {
    process.kill(pid, 0);
    // In a container nothing may be there to reap an orphan.
    return !existsSync("/proc") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** A test file that starts two children, one of them in a session of its own, writes the three pids and hangs. */
export const HANGING_TESTS = `
import os, pathlib, subprocess, sys, time

def test_first():
    pass

def test_hangs():
    nap = [sys.executable, "-c", "import time; time.sleep(300)"]
    children = [subprocess.Popen(nap), subprocess.Popen(nap, start_new_session="ESCAPE" in os.environ)]
    pathlib.Path("pids.tmp").write_text(" ".join(str(pid) for pid in [os.getpid(), *(c.pid for c in children)]))
    os.rename("pids.tmp", "pids.log")
    time.sleep(300)

def test_last():
    pass
`;

export async function hangingPids(project: { path(file: string): string }) {
  await eventually(() => existsSync(project.path("pids.log")), "the hanging test starts");
  return readFileSync(project.path("pids.log"), "utf8").split(" ").map(Number);
}

export function allEnd(pids: number[]) {
  return eventually(() => !pids.some(isAlive), `processes ${pids} end`);
}
