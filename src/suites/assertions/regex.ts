import { RE2JS } from "re2js";
import { messageOf } from "../../model/errors.ts";

/** Compiles RE2 syntax, which matches in linear time. The function that it returns looks for a match. */
export function compileRegex(source: string): (text: string) => boolean {
  try {
    const regex = RE2JS.compile(source);
    return (text) => regex.matcher(text).find();
  } catch (error) {
    throw new Error(`Not a valid RE2 expression (${messageOf(error)}). RE2 has no look-around or back-references.`);
  }
}
