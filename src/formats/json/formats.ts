import type { Format } from "../format.ts";

export const JSON_FORMATS: Format[] = [];
