import type { Block } from "./blocks.ts";

export interface Header {
  root?: string;
  /** How many tests the session was going to run. */
  selected?: number;
  /** Modules that were skipped as a whole: the closing line counts each as one test. */
  skippedModules: number;
  parallel: boolean;
  /** The lines that tell one environment from another. */
  setting: string;
}

const COLLECTED = /^(?:collecting \.\.\. ?)?collected (\d+) items?((?: \/ \d+ \w+){0,6}) *$/m;
const WORKERS = /^\d+ workers? \[(\d+) items?\]|^gw0 \[(\d+)\]/m;
const SETTING = /^(?:platform |Test session starts \(|rootdir: |cachedir: |django: ).*/gm;

export function readHeader(first: Block | undefined): Header {
  const text = first?.kind === "start" ? `${first.rule}\n${first.text}` : "";
  const [, collected, parts = ""] = COLLECTED.exec(text) ?? [];
  const part = (noun: string) => Number(new RegExp(`(\\d+) ${noun}`).exec(parts)?.[1] ?? 0);
  const workers = WORKERS.exec(text);
  const selected = collected
    ? Number(collected) - part("deselected")
    : workers
    ? Number(workers[1] ?? workers[2])
    : undefined;
  // `-v` adds the interpreter's path and the default cache folder, so a verbose rerun would look like another setting.
  const setting = [...text.matchAll(SETTING)].map(([line]) => line.replace(/(pluggy-\S{1,40}) -- .*/, "$1"))
    .filter((line) => line !== "cachedir: .pytest_cache");
  return {
    root: /^rootdir: (.*)/m.exec(text)?.[1]?.split(/, (?:configfile|inifile|testpaths):/)[0]?.trimEnd(),
    selected,
    skippedModules: part("skipped"),
    parallel: workers !== null,
    setting: setting.join("\n"),
  };
}
