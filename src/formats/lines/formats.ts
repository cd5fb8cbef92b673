import type { Format } from "../format.ts";
import { goJson } from "./go.ts";
import { labelledTap } from "./tap-labelled.ts";
import { tap } from "./tap.ts";

export const LINE_FORMATS: Format[] = [goJson, tap, labelledTap];
