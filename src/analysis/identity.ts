// What sets a test apart from an equally named one in another report of the same run.
import type { TestResult } from "../model/run.ts";

export const TOP_MODULE = ".";

/** The folder that holds a report's `build/` or `target/`, else the report's own folder. Takes a test's `report`. */
export function moduleOf(report: string | undefined): string {
  const folders = report?.split("/").slice(0, -1) ?? [];
  const output = folders.findLastIndex((folder) => folder === "build" || folder === "target");
  return (output < 0 ? folders : folders.slice(0, output)).join("/") || TOP_MODULE;
}

/** The top folder has no name to put in front, so its tests keep their ids. */
export function qualifiedId(module: string, id: string): string {
  return module === TOP_MODULE ? id : `${module}:${id}`;
}

/** A test's id as its own report gave it. */
export function unqualifiedId({ id, module }: Pick<TestResult, "id" | "module">): string {
  return module !== undefined && id.startsWith(`${module}:`) ? id.slice(module.length + 1) : id;
}
