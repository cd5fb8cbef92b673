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

const OPTIONS = { strict: false, logger: false, code: { regExp: linearRegExp } } as const;
const validators = new Map<boolean, Ajv | Ajv2020>();

function validatorFor(isOldDraft: boolean): Ajv | Ajv2020 {
  let validator = validators.get(isOldDraft);
  if (!validator) {
    validator = isOldDraft ? new Ajv(OPTIONS) : new Ajv2020(OPTIONS);
    formats.default(validator);
    validators.set(isOldDraft, validator);
  }
  return validator;
}

/** Compiles a schema, by default of draft 2020-12. The function that it returns lists what does not fit. */
export function compileSchema({ $schema, $async: _, ...schema }: JsonObject): Checker {
  const validator = validatorFor(/draft-0\d/.test(String($schema)));
  try {
    const fits = validator.compile(schema);
    return (value) =>
      fits(value) ? [] : (fits.errors ?? []).map((error) => `${error.instancePath || "the value"} ${error.message}`);
  } catch (error) {
    throw new Error(`Not a valid JSON Schema: ${messageOf(error)}.`);
  } finally {
    // The validator would otherwise keep every schema for as long as a server lives.
    validator.removeSchema();
  }
}
