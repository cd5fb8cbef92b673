import type { Format } from "../format.ts";

export const LINE_FORMATS: Format[] = [];
