import { z } from "zod";
import type { JsonObject } from "../../model/json.ts";
import { configShape } from "../load/settings-shape.ts";
import { suiteShape } from "../load/suite-shape.ts";

/** The schema is made from the shapes that validate the files, so the two cannot differ. */
export function fileSchema(which: "suite" | "config"): JsonObject {
  const schema = z.toJSONSchema(which === "suite" ? suiteShape : configShape, {
    io: "input",
    override({ jsonSchema }) {
      // These hold for every integer and every mapping, and would only lengthen what an agent reads.
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      delete jsonSchema.propertyNames;
    },
  });
  return { title: which === "suite" ? "A testimony suite" : "testimony.yaml", ...schema };
}
