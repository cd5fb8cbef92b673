// Java, Kotlin, Scala and Groovy: JUnit 4 and 5, TestNG, AssertJ, Hamcrest, Truth, kotlin.test and Kotest.
import type { Frame } from "../../model/run.ts";
import { type Comparison, mapSides, type Phrase, readLabels, readPhrases } from "./comparison.ts";
import { type Account, dedent, type Findings, makeFrame, matchShort, splitStack } from "./language.ts";

const FRAME =
  /^(?:at )?(?:[\w.@-]*\/){0,2}([\p{L}\w$.]+)(?:\/0x[\da-f]+)?\.([^.(]+)\((?:([^():]+\.(?:java|kts?|scala|groovy|clj))(?::(\d+))?|Native Method|Unknown Source)\)/u;
const QUALIFIED_TYPE = /^(?:[a-z_][\w$]*\.){1,30}[A-Z][\w$]*(?=:|$)/m;
const REFLECTION = /^(?:jdk\.internal|sun|java\.lang)\.reflect\./;
const GENERATED = /\$\$|^\$Proxy\d/;
const PLATFORM =
  /^(?:javax?|jakarta|jdk|sun|com\.sun|kotlinx?|scala|groovy|junit|org\.(?:junit|opentest4j|testng|assertj|hamcrest|scalatest|spockframework|mockito|gradle|codehaus\.groovy|apache\.maven\.surefire)|worker\.org\.gradle|io\.(?:kotest|mockk|cucumber))\./;
const DEPENDENCY =
  /^(?:android|androidx|akka|okhttp3|reactor|retrofit2|feign|net\.bytebuddy|ch\.qos|com\.(?:google|fasterxml|zaxxer|mysql|intellij)|io\.(?:netty|grpc|micronaut|quarkus|restassured|reactivex|vertx)|org\.(?:apache|springframework|hibernate|eclipse|openqa|postgresql|h2|slf4j|awaitility|testcontainers|robolectric|jboss))\./;

const PHRASES: Phrase[] = [
  ["expected", "expected: <", "> but was: <", ">"],
  ["expected", "expected same:<", "> was not:<", ">"],
  ["expected", "expected [", "] but found [", "]"],
  ["expected", "Expected <", ">, actual <", ">."],
  ["expected", "Expecting value to be ", " but was "],
];
/** The values stand indented on lines of their own. */
const BLOCKS: Phrase[] = [
  ["actual", "Expecting actual:\n", "\nto be equal to:\n", "\nbut was not"],
  ["actual", "Expecting:\n", "\nto be equal to:\n", "\nbut was not"],
];
const JUNIT_4: Phrase[] = [["expected", "expected:<", "> but was:<", ">"]];
const ASSERTJ: Phrase[] = [["expected", "\nexpected:", "\n but was:"], ["expected", "\nexpected:", "\nbut was :"]];

function parseFrame(line: string): Frame | undefined {
  const [, owner, method, fileName, number] = matchShort(FRAME, line);
  if (!owner || !method) return undefined;
  const folders = owner.split(".");
  const className = folders.pop() ?? "";
  // Without debugging information only the class is known, and its name stands in for the file's.
  const file = [...folders, fileName ?? className.split("$")[0]].join("/");
  // The compiler numbers lambdas, so their names would change with unrelated edits.
  const name = method.replace(/^lambda\$(.+)\$\d+$/, "$1");
  return makeFrame(file, number, `${className}.${name}`);
}

function qualifiedName(frame: Frame): string {
  return frame.file.replaceAll("/", ".");
}

/** Tests are called by reflection, which shows the project's package even where that is a well-known one. */
function markLibraries(frames: Frame[]): void {
  const names = frames.map(qualifiedName);
  const test = names.find((name, index) => REFLECTION.test(names[index - 1] ?? "") && !PLATFORM.test(name));
  const project = test && `${test.split(".", 3).join(".")}.`;
  frames.forEach((frame, index) => {
    const name = names[index] ?? "";
    const isDependency = DEPENDENCY.test(name) && !(project && name.startsWith(project));
    if (PLATFORM.test(name) || isDependency || GENERATED.test(frame.function ?? "")) frame.library = true;
  });
}

/** `ComparisonFailure` brackets the part that differs, and shortens long surroundings to `...`. */
function withoutDifferenceMarks(found: Comparison): Comparison | undefined {
  const [left, right] = [found.expected ?? "", found.actual ?? ""];
  let [head, tail] = [0, 0];
  while (head < left.length && left[head] === right[head]) head++;
  while (tail < left.length && left.at(-1 - tail) === right.at(-1 - tail)) tail++;
  if (left[head - 1] !== "[" || left.at(-tail) !== "]" || left.startsWith("...") || left.endsWith("...")) {
    return undefined;
  }
  return mapSides(
    found,
    (value) => value.slice(0, head - 1) + value.slice(head, -tail) + value.slice(value.length - tail + 1),
  );
}

function readHamcrest(message: string): Comparison | undefined {
  const found = readLabels(message, { expected: /^Expected: (?:is (?=[<"]|null$))?/, actual: /^but: / });
  if (!found) return undefined;
  const actual = found.actual?.startsWith("was ") ? found.actual.slice(4) : null;
  return mapSides({ ...found, actual }, (value) => value.replace(/^<([^<>]*)>$/, "$1"));
}

function compare(message: string, type: string): Comparison | undefined {
  // Several failures in one message have no single pair of values.
  if (/MultipleFailures|SoftAssertion/.test(type)) return undefined;
  const junit4 = readPhrases(message, JUNIT_4);
  if (junit4) return /junit.{0,100}\.ComparisonFailure$/.test(type) ? withoutDifferenceMarks(junit4) : junit4;
  return readPhrases(message, PHRASES) ??
    mapSides(readPhrases(message, BLOCKS), (value) => value.startsWith(" ") && value.trim() ? dedent(value) : value) ??
    mapSides(readPhrases(`\n${message}`, ASSERTJ), (value) => dedent(value.split(/\n(?=\S)/, 1)[0] ?? "")) ??
    readHamcrest(message);
}

export function describeJvm({ type, message, text }: Account): Findings | undefined {
  const sections = text.split(/^[ \t]{0,40}Caused by: /m).map((section) =>
    splitStack(section.split(/^[ \t]{0,40}Suppressed: /m, 1)[0] ?? "", parseFrame)
  );
  const [thrown = { head: "", frames: [] }] = sections;
  const frames = sections.flatMap((section) => section.frames);
  const heading = QUALIFIED_TYPE.exec(thrown.head || message);
  const printedType = heading?.index === 0 ? heading[0] : "";
  if (frames.length === 0 && !QUALIFIED_TYPE.test(type) && !/Error$|Exception$/.test(printedType)) return undefined;
  markLibraries(frames);

  const errorType = printedType || type;
  const withoutType = (head: string) =>
    errorType && (head === errorType || head.startsWith(`${errorType}:`)) ? head.slice(errorType.length + 1) : head;
  const own = withoutType(
    printedType && thrown.head ? thrown.head : splitStack(message, parseFrame).head || thrown.head,
  );
  const rootCause = sections.length > 1 ? sections.at(-1)?.head : undefined;
  const cause = rootCause && !own.includes(rootCause) ? `\nCaused by: ${rootCause}` : "";
  return { error_type: errorType, message: own.trim() + cause, frames, ...compare(own.trim(), errorType) };
}
