import type { Format } from "../format.ts";
import { pytestJson } from "./reports/json-report.ts";
import { pytestReportLog } from "./reports/report-log.ts";
import { pytestText } from "./text.ts";
import { unittestText } from "./unittest/text.ts";

export const PYTHON_FORMATS: Format[] = [pytestJson, pytestReportLog, pytestText, unittestText];
