// pytest heads a failure with a title, which is its node id without the file and with dots between the classes.
import { parseNodeId } from "../../../model/node-id.ts";
import type { Failure } from "../../../model/run.ts";

const DOCTEST = "[doctest] ";
const ERROR_HEADING = /^ERROR (?:at (setup|call|teardown) of|collecting) /;
export const SESSION_TITLE = "test session";

export interface Heading {
  title: string;
  phase: NonNullable<Failure["phase"]>;
  isError: boolean;
  subtest?: string;
}

/** The title that pytest gives to a test's failure. A doctest's lacks its `[doctest]` mark. */
export function titleOf(id: string): string {
  const { file, scopes, parameters } = parseNodeId(id);
  return scopes.length > 0 ? scopes.join(".") + parameters : file || SESSION_TITLE;
}

/** `isKnown` settles whether the end of a title is a subtest's description or part of the parameters. */
export function parseHeading(text: string, isKnown: (title: string) => boolean): Heading & { isDoctest: boolean } {
  const error = ERROR_HEADING.exec(text);
  const stated = error?.[1];
  const phase = !error ? "call" : stated === "setup" || stated === "call" || stated === "teardown" ? stated : "collect";
  const rest = text.slice(error?.[0].length);
  const isDoctest = rest.startsWith(DOCTEST);
  const title = isDoctest ? rest.slice(DOCTEST.length) : rest;
  const end = error || isKnown(title)
    ? undefined
    : /^[^\s[]+(?:\[.*?\])?(?= [[(].*[\])]$)/.exec(title.slice(-2000))?.[0];
  const isSubtest = end !== undefined && title.startsWith(end);
  const heading = { title, phase, isError: error !== null, isDoctest } as const;
  return isSubtest ? { ...heading, title: end, subtest: title.slice(end.length + 1) } : heading;
}

export function idFrom(file: string, title: string, isDoctest: boolean): string {
  const bracket = title.includes("[") ? title.indexOf("[") : title.length;
  const scopes = isDoctest ? title : title.slice(0, bracket).replaceAll(".", "::") + title.slice(bracket);
  return `${file.replaceAll("\\", "/")}::${scopes}`;
}
