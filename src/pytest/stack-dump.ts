// Where a process was when it crashed or hung, from the stacks that Python's faulthandler prints.
import { readFile } from "node:fs/promises";
import path from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { isPythonLibrary } from "../formats/python/failure.ts";
import { parseNodeId } from "../model/node-id.ts";
import type { Frame } from "../model/run.ts";
import { namesIn } from "../system/files.ts";

const DUMP_MS = 200;
const THREAD_HEADING = /^(?:Current thread|Thread|Stack) .*\(most recent call first\):\r?$/m;
const FRAME = /^ {2}File "(.{1,1000})", line (\d+) in (.{1,500}?)\r?$/gm;

/** Has each of the run's processes write out its stack. `alive` keeps a process id that was reused from being signalled. */
export async function requestStacks(folder: string, alive: number[]): Promise<string> {
  const files = (await namesIn(folder)).filter((name) => name.endsWith(".stack") && alive.includes(parseInt(name)));
  for (const name of files) {
    try {
      process.kill(parseInt(name), "SIGUSR2");
    } catch {
      // It has just exited.
    }
  }
  if (files.length > 0) await sleep(DUMP_MS);
  return (await Promise.all(files.map((name) => readFile(path.join(folder, name), "utf8")))).join("\n");
}

/** The stack that runs through the given test, or else through its file, from there down. */
export function framesOfTest(dump: string, id: string): Frame[] {
  const { file, scopes } = parseNodeId(id);
  const stacks = dump.split(THREAD_HEADING).slice(1).map((text) =>
    [...text.matchAll(FRAME)].reverse().map(([, where = "", line, name]): Frame => {
      return { file: where, line: Number(line), function: name, ...isPythonLibrary(where) && { library: true } };
    })
  );
  const inFile = (frame: Frame): boolean => frame.file.replaceAll("\\", "/").endsWith(`/${file}`);
  const isOwn = (frame: Frame): boolean => !frame.library;
  const stack = stacks.find((frames) => frames.some((frame) => inFile(frame) && frame.function === scopes.at(-1))) ??
    stacks.find((frames) => frames.some(inFile)) ??
    // A fixture in conftest.py, where there is no other test that the stack could belong to.
    (stacks.filter((frames) => frames.some(isOwn)).length === 1 ? stacks.find((frames) => frames.some(isOwn)) : []);
  return stack?.slice(stack.findIndex(isOwn)) ?? [];
}
