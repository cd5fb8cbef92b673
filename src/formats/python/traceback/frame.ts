import type { Frame } from "../../../model/run.ts";

const LIBRARY_PATHS = [
  /(?:^|\/)(?:site|dist)-packages\//,
  /(?:^|\/)lib(?:64)?\/(?:python|pypy)\d[\d.]*t?\//,
  // The standard library on Windows: `Python312\Lib`, `Python\3.12.1\x64\Lib`, uv's builds and conda's environments.
  /(?:^|\/)(?:(?:c?[Pp]ython|PythonSoftwareFoundation|[Aa]naconda|[Mm]ini(?:conda|forge))[^/]*|x64|x86|envs\/[^/]+)\/Lib\//,
  /(?:^|\/)(?:bin|Scripts)\/py\.?test(?:\.exe\/__main__\.py)?$/,
  // Frozen modules and generated code, such as `<frozen runpy>` and a dataclass's `<string>`.
  /^<.*>$/,
];

/** True for a file of the standard library or of an installed package, and for code that has no file. */
export function isPythonLibrary(file: string): boolean {
  const path = file.replaceAll("\\", "/");
  return LIBRARY_PATHS.some((pattern) => pattern.test(path));
}

export function makeFrame(file: string, line: number | null, name?: string, sourceLine?: string): Frame {
  const frame: Frame = { file, line };
  const source = sourceLine?.trim();
  if (name) frame.function = name;
  if (source && source !== "???") frame.source = source;
  // A compiled dependency names its Cython source by a relative path, and pytest finds no text there.
  if (isPythonLibrary(file) || (!frame.source && /\.(?:pyx|pxi|pxd)$/.test(file))) frame.library = true;
  return frame;
}

/** What a traceback shows of one exception. */
export interface Traceback {
  frames: Frame[];
  /** The lines that Python prints for the exception itself: `module.Class: message`. */
  exception: string[];
  /** The class as pytest names it after the last location. */
  className?: string;
}
