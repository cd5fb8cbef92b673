// The JUnit that this program writes. Two attributes cannot hold every id, so a property has it where they do not.
import { qualified } from "../values.ts";
import type { Dialect } from "./elements.ts";

export const OWN_ROOT_NAME = "testimony";
/** Its value is the id as a JSON string, since XML cannot hold every character. */
export const ID_PROPERTY = "testimony.id";

function parseId(json: string): string {
  try {
    return String(JSON.parse(json));
  } catch {
    return json;
  }
}

export const testimony: Dialect = {
  recognises: ({ root }) => root.tag === "testsuites" && root.name === OWN_ROOT_NAME,
  idOf({ properties, className, name }) {
    const id = properties?.get(ID_PROPERTY);
    return id === undefined ? qualified(className, name) : parseId(id);
  },
};
