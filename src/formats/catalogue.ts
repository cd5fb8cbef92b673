import type { Format } from "./format.ts";
import { JSON_FORMATS } from "./json/formats.ts";
import { LINE_FORMATS } from "./lines/formats.ts";
import { PYTHON_FORMATS } from "./python/formats.ts";
import { XML_FORMATS } from "./xml/formats.ts";

/** Every reader, in the order in which they are asked. */
export const FORMATS: Format[] = [...XML_FORMATS, ...PYTHON_FORMATS, ...JSON_FORMATS, ...LINE_FORMATS];
