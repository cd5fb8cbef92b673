import type { Format } from "../format.ts";
import { ctrf } from "./ctrf.ts";
import { jestJson } from "./jest.ts";
import { mochaJson } from "./mocha.ts";
import { playwrightJson } from "./playwright.ts";
import { rspecJson } from "./rspec.ts";
import { statusMap } from "./status-map.ts";

export const JSON_FORMATS: Format[] = [jestJson, playwrightJson, mochaJson, rspecJson, ctrf, statusMap];
