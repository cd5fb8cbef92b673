// Models that need no network: for trying a suite's wiring, and for tests of tests.
import path from "node:path";
import { productVariable } from "../../model/old-names.ts";
import { conform } from "../load/conform.ts";
import { refuseProblems } from "../load/load.ts";
import type { Project } from "../load/project.ts";
import { parseYamlFile, readUserFile } from "../load/yaml-file.ts";
import { asText } from "../values.ts";
import { type Chat, type ChatRequest, ModelError, type Reply } from "./chat.ts";
import { type FakeScript, fakeScriptShape } from "./fake-script.ts";

const CHARS_PER_TOKEN = 4;

const STOCK = {
  text: ["I am sorry, but returns are accepted for 30 days only, so I cannot take this one back."],
  simulator: [
    { say: "Can I return an order that was delivered 40 days ago?", stop: false, reason: "asks about a late return" },
    { say: "I see. Thank you, goodbye.", stop: true, reason: "the question was answered" },
  ],
  drafts: [
    { name: "late return is declined", goal: "Return an order after 40 days", judge: "The agent states the policy" },
    { name: "unknown order", goal: "Ask about an order that does not exist", judge: "The agent invents no order" },
  ],
};

/** The script that TESTIMONY_LLMFAKE_SCRIPT names, whose keys override those of `models.fake`. */
export async function readFakeScript({ environment, workspace, variables }: Project): Promise<FakeScript> {
  const file = productVariable(environment, "LLMFAKE_SCRIPT");
  if (!file) return {};
  const yaml = parseYamlFile(await readUserFile(path.resolve(workspace.cwd, file), file), file, variables);
  const script = yaml.data === undefined ? undefined : conform(fakeScriptShape, yaml.data, [], yaml);
  refuseProblems(yaml.problems);
  return script ?? {};
}

function verdict({ purpose }: ChatRequest, input: string, { judge }: FakeScript): unknown {
  if (purpose === "ground") {
    const supported = !input.includes("UNSUPPORTED");
    return { claims: [{ claim: "what the agent said", supported, evidence: "the fake judge read nothing" }] };
  }
  if (input.includes("FAIL")) {
    return { pass: false, score: 1, reason: "The fake judge saw the word FAIL.", evidence: [] };
  }
  const pass = judge?.pass ?? true;
  return { pass, score: pass ? 5 : 1, reason: "The fake judge gave its fixed verdict.", evidence: [], ...judge };
}

function answer(id: string, request: ChatRequest, input: string, script: FakeScript): Pick<Reply, "text" | "calls"> {
  const { turn = 0 } = request;
  const json = (value: unknown): Pick<Reply, "text" | "calls"> => ({ text: JSON.stringify(value), calls: [] });
  if (id === "judge") return json(verdict(request, input, script));
  if (id === "generate") return json(script.generate ?? { tests: STOCK.drafts });
  if (id === "simulator") {
    const turns = script.simulator ?? STOCK.simulator;
    return json({ say: "", stop: false, ...turns[Math.min(turn, turns.length - 1)] });
  }
  const replies = script.text ?? STOCK.text;
  const reply = replies[turn % replies.length] ?? "";
  if (typeof reply === "string") return { text: reply, calls: [] };
  const calls = reply.calls?.map(({ tool, args = {} }, index) => ({ id: `call_${turn}_${index}`, name: tool, args }));
  return { text: reply.text ?? "", calls: calls ?? [] };
}

/** `failures` counts, for a whole run, the calls that each model has failed on purpose. */
export function fakeChat(id: string, script: FakeScript, failures: Map<string, number>): Chat {
  return (request) => {
    const failed = failures.get(id) ?? 0;
    if (id === "denied") return Promise.reject(new ModelError("HTTP 403: permission denied", false));
    if (id === "down" || failed < (script.fail?.[id] ?? 0)) {
      failures.set(id, failed + 1);
      return Promise.reject(new ModelError("HTTP 503: the model is unavailable", true));
    }
    const input = request.system + asText(request.messages);
    const reply = answer(id, request, input, script);
    const tokens = (text: string): number => Math.ceil(text.length / CHARS_PER_TOKEN);
    const output = reply.text + reply.calls.map(asText).join("");
    return Promise.resolve({ ...reply, inputTokens: tokens(input), outputTokens: tokens(output) });
  };
}
