export interface Progress {
  message: string;
  done?: number;
  total?: number;
}

/** What long work needs from whoever started it. */
export interface Work {
  signal: AbortSignal;
  progress(update: Progress): void;
  /** A line for standard error, shown with `-v`. */
  log(message: string): void;
}
