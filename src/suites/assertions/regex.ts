import { RE2JS } from "re2js";
import { messageOf } from "../../model/errors.ts";

/** Compiles RE2 syntax, which matches in linear time. The function that it returns gives the first match. */
export function compileRegex(source: string): (text: string) => string | null {
  try {
    const regex = RE2JS.compile(source);
    return (text) => {
      const matcher = regex.matcher(text);
      return matcher.find() ? matcher.group() ?? "" : null;
    };
  } catch (error) {
    throw new Error(`Not a valid RE2 expression (${messageOf(error)}). RE2 has no look-around or back-references.`);
  }
}
