// Which of pytest's arguments choose tests, and which change how they run.

const CHOOSES_WITH_VALUE = /^(?:-k|-m|--deselect|--ignore|--ignore-glob|--maxfail)$/;
const CHOOSES =
  /^(?:-[km].|-x$|--(?:deselect|ignore|ignore-glob|maxfail)=|--(?:lf|last-failed|sw|stepwise|exitfirst)$)/;
const LEAVES_TESTS_ALONE = /^(?:[^-]|-[kn]|-[qvxs]+$|-r|--(?:tb|lf|last-failed|maxfail|deselect|durations)\b)/;

/** Without the options that choose tests. Paths stay, since only pytest can tell them from an option's value. */
export function withoutSelection(args: string[]): string[] {
  return args.filter((arg, index) =>
    !CHOOSES.test(arg) && !CHOOSES_WITH_VALUE.test(arg) && !CHOOSES_WITH_VALUE.test(args[index - 1] ?? "")
  );
}

/** The arguments switch on no test that a plain run would skip or deselect, as `-m slow` or `--run-slow` may. */
export function onlyNarrows(args: string[]): boolean {
  return args.every((arg) => LEAVES_TESTS_ALONE.test(arg));
}
