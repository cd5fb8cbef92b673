// pytest's terminal output, as it is saved from a terminal or a CI system.
import { ExpectedError } from "../../model/errors.ts";
import { isFailing, type Run } from "../../model/run.ts";
import type { LineFormat } from "../format.ts";
import { findAnchor } from "./log/anchor.ts";
import { BlockReader } from "./log/blocks.ts";
import { PYTEST_TEXT, readSession, type SessionRun } from "./log/session-run.ts";
import { splitSessions } from "./log/sessions.ts";
import { Channels, visible } from "./terminal/channels.ts";
import { mergeRuns } from "./terminal/merge.ts";

export { titleOf } from "./log/titles.ts";

export const pytestText: LineFormat = {
  kind: "lines",
  name: PYTEST_TEXT,
  // A JSON record of another runner may quote pytest.
  claims: (line) => !line.startsWith('{"') && findAnchor(visible(line)) >= 0,
  start() {
    const channels = new Channels(findAnchor, () => new BlockReader());
    return { push: (line) => channels.push(line), finish: () => runOf(channels.finish()) };
  },
};

export function sessionsOf(reader: BlockReader, channel: number): SessionRun[] {
  return splitSessions(reader.finish()).flatMap((session) => {
    const read = readSession(session);
    return read ? { ...read, setting: `${channel} ${read.setting}` } : [];
  });
}

function runOf(readers: BlockReader[]): Run {
  const sessions = readers.flatMap(sessionsOf);
  if (sessions.length === 0) {
    const advice = "Give the whole output, from `test session starts` to the line that counts the tests.";
    throw new ExpectedError("UnrecognizedOutputFormatError", `The text holds no output of pytest. ${advice}`);
  }
  return mergeRuns(PYTEST_TEXT, withoutEchoes(sessions));
}

/** CI scripts repeat a run's summary or its closing line. An excerpt that adds nothing is no run of its own. */
function withoutEchoes(sessions: SessionRun[]): SessionRun[] {
  const whole = sessions.filter(({ excerpt }) => !excerpt);
  const failing = new Set(whole.flatMap(({ run }) => run.tests.filter(isFailing).map(({ id }) => id)));
  const closings = new Set(whole.map(({ closing }) => JSON.stringify(closing)));
  const isEcho = ({ run, closing }: SessionRun) =>
    closing
      ? closings.has(JSON.stringify(closing))
      : run.tests.every((test) => !isFailing(test) || failing.has(test.id) || (failing.size > 0 && !test.file));
  return whole.length === 0 ? sessions : sessions.filter((session) => !session.excerpt || !isEcho(session));
}
