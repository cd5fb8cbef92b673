import type { Format } from "../format.ts";

export const XML_FORMATS: Format[] = [];
