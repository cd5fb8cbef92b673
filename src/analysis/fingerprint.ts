// What identifies the cause of a failure across machines, runs and edits. It holds no line number and no secret.
import { createHash } from "node:crypto";
import { parseNodeId } from "../model/node-id.ts";
import { type Failure, type Frame, makeFailure, type TestResult } from "../model/run.ts";
import { firstLine } from "../model/text.ts";
import { isAbsolutePath, locationOf, ownFrames } from "./frames.ts";
import { unqualifiedId } from "./identity.ts";
import { withoutNoise, withoutValues } from "./message-shape.ts";
import { redact } from "./redact.ts";

/** Raise this whenever the same evidence would get another fingerprint, so that stored ones are recomputed. */
export const FINGERPRINT_RULE = 1;

export type Fingerprinted = Pick<TestResult, "id" | "module" | "file" | "failure">;

const ASSERTION_TYPE = /assert|expect|comparison|^Failed$|^DocTestFailure$|(?:Equal|True|False)Exception$/i;
const ASSERTION_MESSAGE = /^(?:assert|expect|(?:test )?fail(?:ed|ure)?\.?$)/i;
const GO_SUBTEST = /\.(?:Test|Fuzz)\w{0,200}(?=\/)/;
const UNNAMED_FUNCTION = /anonymous|^<|^(?:async )?(?:fn|it|test)$|^block |\{closure|^$/;

const CHECKING_HELPER = /^_*(?:assert|check|expect|verify|compare|ensure|should|require)/i;
const TEST_CODE = /(?:^|\/)(?:tests?|spec|__tests__)\/|(?:^|\/)(?:test_[^/]*|conftest\.py)$|[._](?:test|spec)\.\w+$/;

/** Messages that name the missing or changed thing itself, so that every test which meets them has the same cause. */
const NAMES_ITS_CAUSE = [
  /^fixture '.+' not found/,
  /^No module named |^cannot import name |^Cannot find (?:module|package) /,
  /^module '.+' has no attribute /,
  /^(?:type object )?'(?!NoneType)[A-Z]\w*' (?:object )?has no attribute /,
  /^[\w.<>]+\(\) (?:missing \d|got an unexpected keyword|takes )/,
];

/** `assert price(3) == 6` or the like: a plain function given literals, so nothing in the test leads up to it. */
const CALL_WITH_LITERALS = /^assert (?!(?:len|int|str|sum|abs|min|max|round|float|bool)\()[a-z_]+\(#\) == #$/i;

function baseName(file: string): string {
  return file.slice(Math.max(file.lastIndexOf("/"), file.lastIndexOf("\\")) + 1);
}

/** An absolute path differs between machines in all but its last part. */
function portablePath({ file }: Frame): string {
  return isAbsolutePath(file) ? baseName(file) : file;
}

/** The test without its parameters. */
function familyOf(test: Fingerprinted): string {
  const id = unqualifiedId(test);
  const goParent = GO_SUBTEST.exec(id);
  if (goParent) return id.slice(0, goParent.index + goParent[0].length);
  const start = /[\])]$/.test(id) ? id.search(/(?<=\w)[[(]/) : -1;
  return start < 0 ? id : id.slice(0, start);
}

/** Redacted before it is cut short, since half a secret is no longer recognised. */
function headline(text: string | null | undefined): string {
  return firstLine(redact(firstLine(text ?? "", 4000)), 300);
}

function isAssertion({ error_type, actual, expected }: Failure, message: string): boolean {
  return ASSERTION_TYPE.test(error_type ?? "") || ASSERTION_MESSAGE.test(message) || (actual ?? expected) !== null;
}

/** The frame that sets a failure apart. A helper that only asserts fails for as many causes as it has callers. */
export function causeFrame(failure: Failure, root?: string): Frame | null {
  const isHelper = ({ file, function: name = "" }: Frame): boolean =>
    CHECKING_HELPER.test(name.slice(name.lastIndexOf(".") + 1)) && TEST_CODE.test(file);
  const deepest = locationOf(failure, root);
  if (!deepest || !isHelper(deepest) || !isAssertion(failure, firstLine(failure.message ?? ""))) return deepest;
  return ownFrames(failure, root).findLast((frame) => !isHelper(frame)) ?? deepest;
}

function signatureOf(test: Fingerprinted, failure: Failure, root?: string): string[] {
  const message = headline(failure.message);
  const assertion = isAssertion(failure, message);
  const own = causeFrame(failure, root);
  const inTestFile = !own || baseName(own.file) === baseName(test.file ?? parseNodeId(unqualifiedId(test)).file);

  if (inTestFile && NAMES_ITS_CAUSE.some((pattern) => pattern.test(message))) return [withoutNoise(message)];
  const deepest = failure.frames.at(-1);
  if (inTestFile && deepest?.library && !assertion) {
    // A KeyError says nothing but its value.
    const shape = withoutValues(message);
    return [baseName(deepest.file), deepest.function ?? "", shape === "#" ? withoutNoise(message) : shape];
  }
  // With nothing to say where an assertion is, only the test itself sets it apart from others.
  if (!own) return [withoutValues(message), assertion || !message ? familyOf(test) : ""];

  const source = headline(own.source);
  if (assertion && CALL_WITH_LITERALS.test(withoutValues(source))) return [portablePath(own), withoutValues(source)];
  const name = UNNAMED_FUNCTION.test(own.function ?? "") ? "" : own.function;
  const family = familyOf(test);
  // A frame gives a method's name without its class.
  const qualified = name && inTestFile && family.endsWith(`::${name}`) ? family.slice(family.indexOf("::") + 2) : name;
  const scope = qualified || (assertion || failure.error_type === null ? family : "");
  return [portablePath(own), scope, source || withoutValues(message)];
}

/** Sources spell one class with and without its module. */
export function bareType({ error_type }: Failure): string {
  return error_type?.slice(error_type.lastIndexOf(".") + 1) ?? "";
}

export function fingerprintOf(test: Fingerprinted, root?: string): string {
  const failure = test.failure ?? makeFailure();
  const evidence = [bareType(failure), ...signatureOf(test, failure, root)].map((part) => redact(part));
  return createHash("sha256").update(evidence.join("\0")).digest("hex").slice(0, 24);
}
