// unittest describes a test as `method (module.Class)`, and from Python 3.11 on as `method (module.Class.method)`.
import type { PhaseReport } from "../fold.ts";

export interface Described extends Pick<PhaseReport, "id" | "phase" | "subtest"> {
  /** A class's or a module's fixture, which `Ran N tests` does not count. */
  isFixture: boolean;
}

export const DESCRIPTION = /([\p{L}_][\p{L}\p{N}_.-]{0,500}) \(([\p{L}_][\p{L}\p{N}_.<>-]{0,1000})\)/u;
const WITH_SUBTEST = new RegExp(`^${DESCRIPTION.source}(?: ([[(].*))?$`, "u");
const FIXTURE = /^(setUp|tearDown)(?:Class|Module)$/;

/** The id is what `python -m unittest` takes to run it again. */
export function parseDescription(text: string): Described | undefined {
  // nose2 does not say which class or module a failed fixture belongs to.
  if (text === "_ErrorHolder") return { id: text, isFixture: true };
  const [, method, place, subtest] = WITH_SUBTEST.exec(text) ?? [];
  if (!method || !place) return undefined;
  if (place.startsWith("unittest.loader.")) return { id: method, phase: "collect", isFixture: false };
  const fixture = FIXTURE.exec(method)?.[1];
  if (fixture) return { id: place, phase: fixture === "setUp" ? "setup" : "teardown", isFixture: true };
  return { id: place.endsWith(`.${method}`) ? place : `${place}.${method}`, subtest, isFixture: false };
}
