import type { Format } from "../format.ts";
import { goJson } from "./go.ts";
import { tap } from "./tap.ts";

export const LINE_FORMATS: Format[] = [goJson, tap];
