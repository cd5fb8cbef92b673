import type { Format } from "../format.ts";
import { statusMap } from "./status-map.ts";

export const JSON_FORMATS: Format[] = [statusMap];
