/** A failure as a report states it, before anything is read out of its text. */
export interface RawFailure {
  type?: string | null;
  message?: string | null;
  /** The stack trace or the runner's whole account of the failure. */
  text?: string | null;
}
