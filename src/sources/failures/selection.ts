// Which of pytest's arguments choose tests, and which change how they run.

const CHOOSES_WITH_VALUE = /^(?:-k|-m|--deselect|--ignore|--ignore-glob|--maxfail)$/;
const CHOOSES =
  /^(?:-[km].|-x$|--(?:deselect|ignore|ignore-glob|maxfail)=|--(?:lf|last-failed|sw|stepwise|exitfirst)$)/;
const NARROWS = /^(?:-k|--(?:lf|last-failed|deselect|ignore|ignore-glob)(?:=|$))/;

/** These leave alone which tests a run selects. */
const NEUTRAL_WITH_VALUE =
  /^(?:-[nr]|--(?:tb|durations|color|capture|maxfail|numprocesses|dist|junit-?xml|cov-report|timeout|log-level))$/;
const NEUTRAL =
  /^(?:-[qvxsl]+|-[nr].+|--(?:quiet|verbose|exitfirst|showlocals|no-header|no-cov|cov(?:=.*)?|disable-warnings|ff))$/;

/** Without the options that choose tests. Paths stay, since only pytest can tell them from an option's value. */
export function withoutSelection(args: string[]): string[] {
  return args.filter((arg, index) =>
    !CHOOSES.test(arg) && !CHOOSES_WITH_VALUE.test(arg) && !CHOOSES_WITH_VALUE.test(args[index - 1] ?? "")
  );
}

function withoutNeutral(args: string[]): string[] {
  return args.filter((arg, index) =>
    !NEUTRAL.test(arg) && !NEUTRAL_WITH_VALUE.test(arg.split("=")[0] ?? "") &&
    !NEUTRAL_WITH_VALUE.test(args[index - 1] ?? "")
  );
}

/** The arguments select what a plain run does. */
export function selectsSuite(args: string[]): boolean {
  return withoutNeutral(args).length === 0;
}

/** The arguments switch on no test that a plain run would skip or deselect, as `-m slow` or `--run-slow` may. */
export function onlyNarrows(args: string[]): boolean {
  return withoutNeutral(args).every((arg) => !arg.startsWith("-") || NARROWS.test(arg));
}

/** Gives a function that says whether the arguments are sure to ask for a test. */
export function selectorOf(args: string[]): (test: string) => boolean {
  const paths = withoutNeutral(args).map((arg) => arg.replace(/^\.(?:\/|$)|\/$/g, ""));
  if (paths.some((arg) => arg.startsWith("-"))) return () => false;
  const asksFor = (test: string, path: string): boolean =>
    path === "" || (test.startsWith(path) && /^(?:\/|::|\[|$)/.test(test.slice(path.length)));
  return (test) => paths.length === 0 || paths.some((path) => asksFor(test, path));
}
