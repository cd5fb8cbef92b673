export const EXIT = { good: 0, negative: 1, badInput: 2, noAnswer: 3, closedPipe: 141 } as const;

const EXIT_CODE_BY_ERROR = {
  UsageError: EXIT.badInput,
  ConfigParseError: EXIT.badInput,
  LimitExceededError: EXIT.badInput,
  NewerFormatError: EXIT.badInput,
  PathOutsideRootError: EXIT.badInput,
  ResourceNotFoundError: EXIT.badInput,
  WriteError: EXIT.badInput,
  CancelledError: EXIT.noAnswer,

  ProjectPathNotFoundError: EXIT.badInput,
  UnreadableReportError: EXIT.badInput,
  UnrecognizedOutputFormatError: EXIT.badInput,
  NoEvidenceError: EXIT.noAnswer,
  RunNotFoundError: EXIT.badInput,
  GroupNotFoundError: EXIT.badInput,
  TestNotFoundError: EXIT.badInput,
  AmbiguousTestNameError: EXIT.badInput,
  TestDidNotFailError: EXIT.badInput,
  IncompleteEvidenceError: EXIT.noAnswer,

  InterpreterNotFoundError: EXIT.badInput,
  PytestNotFoundError: EXIT.badInput,
  PytestExecutionError: EXIT.badInput,
  PytestTimeoutError: EXIT.noAnswer,
  NoTestsCollectedError: EXIT.noAnswer,
  GitError: EXIT.badInput,

  LedgerError: EXIT.badInput,
  LedgerNotFoundError: EXIT.badInput,
  RunConflictError: EXIT.badInput,
  SnapshotChangedError: EXIT.badInput,
  SuiteError: EXIT.badInput,
  SetupError: EXIT.badInput,
} as const;

export type ErrorName = keyof typeof EXIT_CODE_BY_ERROR;

/** An error that users are meant to see, without a stack: its message names the cause and what to do next. */
export class ExpectedError extends Error {
  constructor(override readonly name: ErrorName, message: string, options?: ErrorOptions) {
    super(message, options);
  }

  get exitCode(): number {
    return EXIT_CODE_BY_ERROR[this.name];
  }
}

export function isExpected(error: unknown, ...names: ErrorName[]): error is ExpectedError {
  return error instanceof ExpectedError && (names.length === 0 || names.includes(error.name));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT`-style code of an operating system error. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function cancelled(): ExpectedError {
  return new ExpectedError("CancelledError", "The work was cancelled before it finished.");
}
