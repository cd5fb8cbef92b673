import { Ajv } from "ajv";
import formats from "ajv-formats";
import { Ajv2020 } from "ajv/dist/2020.js";
import { messageOf } from "../../model/errors.ts";
import type { JsonObject } from "../../model/json.ts";
import { compileRegex } from "./regex.ts";

type Checker = (value: unknown) => string[];

/** A server's answer must not be able to stall the run, so patterns use RE2 wherever it has their syntax. */
const linearRegExp = Object.assign((source: string, flags: string) => {
  try {
    return { test: compileRegex(source), toString: () => source };
  } catch {
    return new RegExp(source, flags);
  }
}, { code: "linearRegExp" });

const validators = new Map<string, Ajv | Ajv2020>();

function validatorFor(isOldDraft: boolean, strictSchema: boolean): Ajv | Ajv2020 {
  const key = `${isOldDraft} ${strictSchema}`;
  let validator = validators.get(key);
  if (!validator) {
    const options = { strict: false, strictSchema, logger: false, code: { regExp: linearRegExp } } as const;
    validator = isOldDraft ? new Ajv(options) : new Ajv2020(options);
    formats.default(validator);
    validators.set(key, validator);
  }
  return validator;
}

/**
 * Compiles a schema, by default of draft 2020-12. The function that it returns lists what does not fit.
 * With `strict`, a keyword or a format that would be ignored is a fault too.
 */
export function compileSchema({ $schema, $async: _, ...schema }: JsonObject, strict = false): Checker {
  const validator = validatorFor(/draft-0\d/.test(String($schema)), strict);
  try {
    const fits = validator.compile(schema);
    return (value) =>
      fits(value) ? [] : (fits.errors ?? []).map((error) => `${error.instancePath || "the value"} ${error.message}`);
  } catch (error) {
    const fault = strict ? "A part of this schema checks nothing" : "Not a valid JSON Schema";
    throw new Error(`${fault}: ${messageOf(error).replace("strict mode: ", "")}.`);
  } finally {
    // The validator would otherwise keep every schema for as long as a server lives.
    validator.removeSchema();
  }
}
