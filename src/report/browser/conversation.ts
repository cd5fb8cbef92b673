// A suite's test: what was said, which tools were called, and how each assertion was judged.
import type { Assertion, Conversation, Step } from "../report.ts";
import { counted, duration } from "../wording.ts";
import { type Child, disclosure, h } from "./dom.ts";
import { badge, type Fact, factList, note, OUTCOME_LABELS, pagedList, sign, textBlock } from "./parts.ts";

function passSign(passed: boolean): HTMLElement {
  return sign(OUTCOME_LABELS[passed ? "passed" : "failed"]);
}

function assertionView({ name, pass, score, reason, evidence = [] }: Assertion): HTMLElement {
  return h(
    "div",
    "row",
    passSign(pass),
    h(
      "div",
      "grow",
      h("strong", {}, name),
      score !== undefined && badge(`score ${Number(score.toFixed(3))}`, "quiet"),
      h("p", "prose", reason),
      evidence.map((quote) => h("blockquote", "prose", quote)),
    ),
  );
}

function labelled(label: string, text: string | undefined): Child {
  return text && h("div", "line", h("span", "gutter", label), h("code", {}, text));
}

function stepView({ kind, text, args, result, failed, duration_ms }: Step): HTMLElement {
  const summary = [
    h("code", {}, text),
    failed && badge("error", "bad"),
    duration_ms !== undefined && h("span", "soft", ` ${duration(duration_ms)}`),
  ];
  const call = (): Child => h("div", "call", labelled("arguments", args), labelled("result", result));
  const short = (args?.length ?? 0) + (result?.length ?? 0) < 400;
  const body = kind === "tool" ? disclosure("fold", summary, call, failed || short) : h("p", "prose", text);
  return h("div", `step ${kind}`, h("span", "speaker", kind), h("div", "grow", body));
}

function conversationView({ error, stop_reason, steps, assertions, metrics }: Conversation): HTMLElement {
  const facts = Object.entries(metrics).map(([name, value]): Fact => [name, String(Number(value.toFixed(6)))]);
  return h(
    "div",
    "stack",
    error && textBlock(error),
    assertions.length > 0 && h("div", {}, h("p", "label", "Assertions"), pagedList(assertions, assertionView)),
    steps.length > 0 && h("div", "transcript", h("p", "label", "Transcript"), pagedList(steps, stepView)),
    stop_reason && note(`Stopped: ${stop_reason}`),
    facts.length > 0 && disclosure("fold", ["Metrics"], () => factList(facts)),
  );
}

export function conversationsView(conversations: Conversation[], open: boolean): HTMLElement[] {
  const opened = conversations.find(({ passed }) => !passed) ?? conversations[0];
  return conversations.map((conversation) => {
    const { passed, label, assertions, steps } = conversation;
    const contents = ` · ${counted(assertions.length, "assertion")}, ${counted(steps.length, "step")}`;
    const summary = [passSign(passed), ` ${label}`, h("span", "soft", contents)];
    return disclosure("fold", summary, () => conversationView(conversation), open && conversation === opened);
  });
}
