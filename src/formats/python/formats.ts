import type { Format } from "../format.ts";

export const PYTHON_FORMATS: Format[] = [];
