// node:test reports an error that is thrown after its test has ended only in a comment, in TAP and in JUnit alike.
import { firstLine } from "../../model/text.ts";

export const LATE_ERROR = /^ ?(?:Error|Warning): (?:Test "|A resource ).{0,2000}generated asynchronous activity after /;

export function lateErrorWarning(comment: string): string {
  return `The run failed outside its tests: ${firstLine(comment.trim(), 300)}`;
}
