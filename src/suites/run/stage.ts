import type { Plan } from "../load/plan.ts";
import type { ModelSettings } from "../load/settings-shape.ts";
import type { ModelSession } from "../models/session.ts";
import type { Redactor } from "../secrets/redactor.ts";
import type { Journal } from "./journal.ts";

/** What the parts of one run of a test share. */
export interface Stage {
  plan: Plan;
  models: ModelSettings;
  session: ModelSession;
  journal: Journal;
  redactor: Redactor;
  signal: AbortSignal;
}
