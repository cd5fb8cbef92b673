// The driving model: it answers each user turn, and its tool calls run for real.
import { isObject } from "../../model/json.ts";
import { pause } from "../deadlines.ts";
import type { Message, ToolRequest } from "../models/chat.ts";
import { drivingModels } from "../models/names.ts";
import { type Answer, failedAnswer, plainAnswer } from "../targets/answer.ts";
import { fuzzedResult, fuzzOf } from "../targets/fuzz.ts";
import { doneToolOf, type Toolbox } from "../targets/toolbox.ts";
import { own } from "../values.ts";
import type { Stage } from "./stage.ts";

const DEFAULT_ROUNDS = 5;
const DEFAULT_SYSTEM = "You help the user with the tools that you are given. Call a tool whenever one can answer, " +
  "report what it returned truthfully, and say so when it fails or does not know.";

export class Agent {
  readonly #messages: Message[] = [];
  #rounds = 0;

  constructor(private readonly stage: Stage, private readonly toolbox: Toolbox) {}

  /** Plays one turn. True where the model ended the session. */
  async answer(said: string): Promise<boolean> {
    const { plan: { target }, models, session, journal, signal } = this.stage;
    const limit = target.max_tool_rounds ?? DEFAULT_ROUNDS;
    const [since, started] = [new Date(), performance.now()];
    const texts: string[] = [];
    let isDone = false;
    journal.say("user", said);
    this.#messages.push({ role: "user", text: said });

    for (let round = 1; round <= limit && !isDone; round++) {
      journal.activity = "waiting for the driving model";
      const reply = await session.drive(drivingModels(target, models), {
        purpose: "agent",
        system: target.system || DEFAULT_SYSTEM,
        messages: [...this.#messages],
        turn: this.#rounds++,
        tools: this.toolbox.offered,
        temperature: target.temperature,
        maxTokens: target.max_tokens,
      }, signal);
      this.#messages.push({ role: "assistant", reply });
      if (reply.cutBy) journal.event("reply_cut", `A reply of the driving model was cut short by ${reply.cutBy}.`);
      journal.agentTokens.input += reply.inputTokens;
      journal.agentTokens.output += reply.outputTokens;
      if (reply.text.trim() && texts.push(reply.text.trim()) === 1) {
        journal.latencies.firstText.push(performance.now() - started);
      }
      if (reply.calls.length === 0) break;
      for (const call of reply.calls) {
        const { value } = await journal.call(call.name, call.args, () => this.#perform(call));
        this.#messages.push({ role: "tool", call, result: value });
        isDone ||= call.name === doneToolOf(target);
      }
      if (round === limit && !isDone) journal.event("tool_rounds", `The turn ended after max_tool_rounds (${limit}).`);
    }
    journal.latencies.turn.push(performance.now() - started);
    journal.say("agent", texts.join("\n"), since);
    return isDone;
  }

  async #perform({ name, args }: ToolRequest): Promise<Answer> {
    const { plan, journal, signal } = this.stage;
    if (!isObject(args)) return failedAnswer(name, "the arguments are not a JSON object");
    const written = own(plan.fuzz_tools, name);
    if (written === undefined) return await this.toolbox.call(name, args, signal);
    const fuzz = fuzzOf(written);
    journal.event("tool_fuzz", `${name}: ${fuzz.mode}`);
    const answer = fuzz.mode === "delay"
      ? await this.toolbox.call(name, args, signal)
      : plainAnswer(fuzzedResult(fuzz));
    await pause(fuzz.delay ?? 0, signal);
    return answer;
  }
}
