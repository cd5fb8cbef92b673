export const CHECK_STATUSES = ["ok", "note", "warning", "problem"] as const;

export interface Check {
  name: string;
  /** A note is something optional that is absent, a warning limits some command, and a problem stops one. */
  status: (typeof CHECK_STATUSES)[number];
  detail: string;
  /** How to mend it. Null where there is nothing to mend. */
  fix: string | null;
}

export function ok(name: string, detail: string): Check {
  return { name, status: "ok", detail, fix: null };
}

export function flaw(name: string, status: Exclude<Check["status"], "ok">, detail: string, fix: string): Check {
  return { name, status, detail, fix };
}

/** An expected error's message gives the cause, and ends with the sentence that says what to do. */
export function flawFrom(name: string, status: Exclude<Check["status"], "ok">, message: string, fix: string): Check {
  const end = message.lastIndexOf(". ") + 1;
  return end > 0 ? flaw(name, status, message.slice(0, end), message.slice(end + 1)) : flaw(name, status, message, fix);
}
