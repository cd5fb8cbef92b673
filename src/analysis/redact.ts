// Hides credentials by their shape. Every repetition in these patterns is bounded or is one plain character class
// behind a fixed prefix, which keeps the time linear and the stack flat on any input.
import { Buffer } from "node:buffer";
import { isObject } from "../model/json.ts";
import type { Run, TestResult } from "../model/run.ts";

export const REDACTED = "[REDACTED]";

const SECRET_WORDS =
  "pass(?:word|wd|phrase)|[_.-]p(?:ass|wd)|;pwd|[?&]sig(?==)|secret|token|authorization|credentials?|cookie|" +
  "(?:api|access|secret|private|account|signing|encryption|master)[_-]?key|secret_key_base|x-amz-signature";
const SECRET_NAME = new RegExp(`(?:${SECRET_WORDS})$`, "i");

/** Python's string prefixes, a list of header values, and the types that wrap a secret. */
const BEFORE_QUOTE = String.raw`(?:\[|(?:Some|Secret\w{0,6})\()?[bfru]{0,2}(?:""(?=")|''(?='))?`;
const QUOTED = String.raw`"(?:[^"\\\n]|\\.){0,4096}"|'(?:[^'\\\n]|\\.){0,4096}'|\\"[^"\n]{0,4096}\\"`;
const SCHEME = String.raw`(?:bearer|basic|token|digest|negotiate|ntlm|bot|ssws|apikey) {1,4}`;
const ANNOTATION = String.raw`: ?(?:str|string|bytes|SecretStr) ?=`;
const ASSIGNMENT = new RegExp(
  String.raw`(${SECRET_WORDS})((?:_?\d{1,2})?(?:\\?["'])?\]?[ \t]{0,40}` +
    String.raw`(?:${ANNOTATION}|:=|=>|=(?![=>])|:(?!:))[ \t]{0,40})` +
    String.raw`(?:(${BEFORE_QUOTE})(${QUOTED})|((?:\\?["'])?(?:${SCHEME})?)([^\s"',;<>]+))`,
  "gi",
);
const PASSWORD_FLAG =
  /(--(?:[a-z]{1,12}-)?(?:password|token|secret|api-key) {1,4}["']?|\bcurl [^\n]{0,200}?(?:-u|--user) ["']?(?=[^\s:]{1,100}:))([^\s"',;<>-][^\s"',;<>]*)/g;
/** Headers whose value is a list, any part of which may be the secret. */
const LIST_HEADER =
  /(cookie: {1,4}(?=[\w.-]{1,100}=))[^\n"'\\<]+|(authorization: {1,4}(?:digest|oauth|aws4-hmac-sha256) )[^\n'\\<]+/gi;
const XML_ELEMENT = new RegExp(String.raw`((?:${SECRET_WORDS})>)[^\s<>][^\n<>]{0,256}(?=</[\w:.-]{0,40}\1)`, "gi");
const BEARER = /\b(bearer[ \t]{1,8})([\w.~+/=-]+)/gi;
const BASIC = /\b(basic[ \t]{1,8})([a-z0-9+/]{6}[a-z0-9+/]*={0,2})/gi;
/** What follows the colon is a port or a Windows path, and no password, when it starts like one. */
const URL_USER = /:\/\/(?:[^\s/:"'<>[]{0,256}:(?!\d{1,5}[/?#,)]|[/\\])[^\s"'<>]{1,256}|\w{20,256})@(?=[\w[/%])/g;

const KEY_EDGE = "[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----";
/** A key whose end was cut off is hidden as far as its lines of base64 go. */
const PRIVATE_KEY = new RegExp(
  String.raw`-----BEGIN ${KEY_EDGE}(?:(?:(?!-----)[^]){0,16384}-----END ${KEY_EDGE}|` +
    String.raw`(?:(?:\s|\\[rn]|^E(?= )){1,24}[A-Za-z0-9+/]{20,4096}={0,2}){1,256})`,
  "gm",
);

const TOKEN_PREFIXES = String.raw`sk-|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|[sr]k_(?:live|test)_|whsec_|` +
  String.raw`pypi-AgE|AIza|ya29\.|GOCSPX-|dop_v1_|SG\.[\w-]{22}\.`;
/** pytest shortens a long value to its two ends, which are still most of a key. */
const KEY_BODY = String.raw`(?:[\w-]{1,120}\.\.\.[\w-]{8}|[\w-]{16})[\w-]*`;
const KNOWN_TOKEN = new RegExp(
  String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:(?:${TOKEN_PREFIXES})${KEY_BODY}|(?:npm|hf)_[A-Za-z0-9]{30}\w*|` +
    String.raw`A[KS]IA[A-Z0-9]{16}\b|(?<![_-])eyJ[\w-]{8}[\w-]*\.[\w-]{2}[\w-]*\.[\w-]*)`,
  "g",
);

/** Most text has none of these, and is passed over in one scan. */
const HINT = new RegExp(
  String.raw`(?:${SECRET_WORDS})[\\"'\] \t\d_]{0,46}[:=>]|bearer\s|basic\s|://|--[a-z-]{5,21} |curl |PRIVATE KEY|` +
    `${TOKEN_PREFIXES}|npm_|hf_|A[KS]IA|eyJ`,
  "i",
);

const NO_VALUE = /^(?:none|null|nil|undefined|true|false|str|string|bytes|int|bool)$/i;
const CALL = /^(?:await|new)$|^[a-z_][\w.]{0,200}[([]/i;
const PROSE_AFTER_BEARER = /^(?:tokens?|auth|authentication|authorization|scheme|header|realm=?|of|is)\.?$/i;
/** Parsers speak of tokens, exception classes are named after them, and so are tests. */
const NOT_A_SETTING =
  /(?:\b(?:(?:[Uu]n)?(?:[Ee]xpected|recognized|known)|[Ii]llegal) [Tt]oken|\b(?:Invalid|Expired|Missing|Bad|Unexpected)[A-Za-z]*|::\w*)$/;
/** What a parser quotes, such as `}` or `=>`. */
const PUNCTUATION = /^[^\p{L}\p{N}]{0,4}$/u;

/** Brackets that close around a value are not part of it. */
function hideValue(value: string): string {
  let end = value.length;
  while (end > 0 && ")]}:\\".includes(value.charAt(end - 1))) end--;
  const core = value.slice(0, end);
  if (PUNCTUATION.test(core) || NO_VALUE.test(core) || `${core}]` === REDACTED) return value;
  return REDACTED + value.slice(end);
}

function hideQuoted(quoted: string): string {
  const quote = quoted.startsWith("\\") ? '\\"' : quoted.charAt(0);
  return PUNCTUATION.test(quoted.slice(quote.length, -quote.length)) ? quoted : quote + REDACTED + quote;
}

function hideAssignments(text: string): string {
  let result = "";
  let copied = 0;
  ASSIGNMENT.lastIndex = 0;
  for (let match = ASSIGNMENT.exec(text); match; match = ASSIGNMENT.exec(text)) {
    const [whole, word = "", operator = "", lead = "", quoted, opening = "", value = ""] = match;
    const isProse = operator.startsWith(":") &&
      NOT_A_SETTING.test(text.slice(Math.max(0, match.index - 60), match.index + word.length));
    const isCode = operator === " = " && opening === "" && CALL.test(value);
    if ((isProse || isCode) && whole.length < 1024) {
      // What looked like its value may hold a real assignment.
      ASSIGNMENT.lastIndex = match.index + word.length;
      continue;
    }
    const hidden = quoted === undefined ? opening + hideValue(value) : lead + hideQuoted(quoted);
    result += text.slice(copied, match.index) + word + operator + hidden;
    copied = match.index + whole.length;
  }
  return result + text.slice(copied);
}

function isUserAndPassword(base64: string): boolean {
  return /^[ -9;-~]*:[ -~\x80-\xff]*$/.test(Buffer.from(base64, "base64").toString("latin1"));
}

function redactOnce(text: string): string {
  const withoutTokens = text
    .replace(PRIVATE_KEY, REDACTED)
    .replace(LIST_HEADER, `$1$2${REDACTED}`)
    .replace(XML_ELEMENT, `$1${REDACTED}`)
    .replace(URL_USER, `://${REDACTED}@`)
    .replace(KNOWN_TOKEN, REDACTED)
    .replace(BEARER, (whole, scheme: string, token: string) => {
      return PROSE_AFTER_BEARER.test(token) ? whole : scheme + REDACTED;
    })
    .replace(BASIC, (whole, scheme: string, token: string) => isUserAndPassword(token) ? scheme + REDACTED : whole)
    .replace(PASSWORD_FLAG, (_, flag: string, value: string) => flag + hideValue(value));
  return hideAssignments(withoutTokens);
}

const MAX_PASSES = 4;

export function redact(text: string): string {
  if (!HINT.test(text)) return text;
  // Hiding one secret can lay bare the edge of the next.
  let current = text;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = redactOnce(current);
    if (next === current) break;
    current = next;
  }
  return current;
}

function isSecretField(key: string, value: unknown): boolean {
  // A key such as a test id may end in one of the words without naming a secret.
  return typeof value === "string" && value !== "" && !NO_VALUE.test(value) && SECRET_NAME.test(key) &&
    /^(?!test)[\w.-]+$/.test(key);
}

/** A copy of JSON-like data with every string redacted, and every text under a key such as `password` hidden. */
export function redactDeep<T>(value: T): T {
  return redactDeepWith(value, redact);
}

/** For a caller that does more to each string than redact it. */
export function redactDeepWith<T>(value: T, clean: (text: string) => string): T {
  if (typeof value === "string") return clean(value) as T;
  if (Array.isArray(value)) return value.map((item) => redactDeepWith(item, clean)) as T;
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => {
    return [clean(key), isSecretField(key, item) ? REDACTED : redactDeepWith(item, clean)];
  });
  return Object.fromEntries(entries);
}

/**
 * Gives the test itself where it has nothing to hide, as nearly all have not. A field that it shares with a `clean`
 * test, as neighbours share their file and suite, is not searched again.
 */
function redactTest(test: TestResult, clean?: TestResult): TestResult {
  let result = test;
  for (const key in test) {
    const value = test[key as keyof TestResult];
    if (value === clean?.[key as keyof TestResult]) continue;
    const hidden = redactDeep(value);
    if (hidden !== value) result = { ...result, [key]: hidden };
  }
  return result;
}

/** Tests whose ids differ only in a secret are numbered, so that they stay apart. */
export function redactRun(run: Run): Run {
  const repeats = new Map<string, number>();
  let previous: TestResult | undefined;
  const tests = run.tests.map((original) => {
    const test = previous = redactTest(original, previous);
    if (!test.id.includes(REDACTED)) return test;
    const count = (repeats.get(test.id) ?? 0) + 1;
    repeats.set(test.id, count);
    return count === 1 ? test : { ...test, id: `${test.id} (${count})` };
  });
  return { ...redactDeep({ ...run, tests: [] }), tests };
}
