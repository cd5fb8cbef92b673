import { type Failure, makeFailure } from "../../model/run.ts";
import { stripAnsi } from "../ansi.ts";
import { boundField } from "../collect.ts";
import { describePythonFailure, isPythonTraceback } from "../python/failure.ts";
import { readLabels } from "./comparison.ts";
import { describeCpp } from "./cpp.ts";
import { describeDotnet } from "./dotnet.ts";
import { describeGo } from "./go.ts";
import { compareJavaScript } from "./javascript-values.ts";
import { describeJavaScript } from "./javascript.ts";
import { describeJvm } from "./jvm.ts";
import { type Account, dedent, type Findings, type Language, makeFrame } from "./language.ts";
import { describePhp } from "./php.ts";
import type { RawFailure } from "./raw-failure.ts";
import { describeRuby } from "./ruby.ts";
import { describeRust } from "./rust.ts";
import { describeBats, describePerl } from "./scripts.ts";

/** Those whose marks are the least likely to appear in another language's output come first. */
const LANGUAGES: Language[] = [
  describeRust,
  describeJvm,
  describeGo,
  describeRuby,
  describePhp,
  describeJavaScript,
  describeDotnet,
  describeCpp,
  describeBats,
  describePerl,
];

/** What runners write in the place of a type when they have none: a verdict, a matcher, or a kind of test failure. */
const NOT_A_TYPE =
  /^(?:fail(?:ed|ure)?|test (?:failure|timeout|abort)\b.*|expect\..*|testCodeFailure|hookFailed|subtestsFailed|cancelledByParent|testTimeoutFailure)$/i;
/** Here the case tells them from a class: Jasmine's matchers, CppUnit's verdict and Ginkgo's states. */
const NOT_A_CLASS = /^(?:to[A-Z]\w{0,80}|ERROR|error|exception|panicked|timedout|interrupted|aborted)$/;

/** The form that compilers made common. */
const LEADING_PLACE = /^((?:[A-Za-z]:)?[^\s:]{1,500}\.[a-z]{1,6}):(\d+)(?::\d+)?: (?:error: )?/;

function clean(text: string | null | undefined): string {
  return dedent(stripAnsi(boundField(text ?? "")).replaceAll("\r\n", "\n"));
}

function describeUnknown({ message, text }: Account): Findings {
  const words = message || text;
  const labelled = readLabels(words, { actual: /^(?:actual|got|received) *:/i, expected: /^expected *:/i });
  const [place = "", file, line] = LEADING_PLACE.exec(words) ?? [];
  const frames = file ? [makeFrame(file, line)] : [];
  return { message: words.slice(place.length), frames, ...labelled ?? compareJavaScript(words) };
}

function describeAccount(account: Account): Findings {
  for (const describe of LANGUAGES) {
    const findings = describe(account);
    if (findings) return findings;
  }
  return describeUnknown(account);
}

/** Reads the error type, the compared values and the frames out of a failure from any language. */
export function describeFailure(raw: RawFailure): Failure {
  const [statedType, message, text] = [clean(raw.type), clean(raw.message), clean(raw.text)];
  if (isPythonTraceback(text || message)) return describePythonFailure({ type: statedType, message, text });
  const type = NOT_A_TYPE.test(statedType) || NOT_A_CLASS.test(statedType) ? "" : statedType;
  const failure = makeFailure({ error_type: type, ...describeAccount({ type, message, text }) });
  return {
    ...failure,
    error_type: failure.error_type || null,
    message: failure.message?.trim() || null,
    traceback: text || null,
  };
}
