// Live model calls for one suite: keys, budget, retries and fallbacks.
import { messageOf } from "../../model/errors.ts";
import { firstLine, plural } from "../../model/text.ts";
import { formatDuration } from "../../model/time.ts";
import { pause, withDeadline } from "../deadlines.ts";
import type { Access } from "../load/plan.ts";
import type { Project } from "../load/project.ts";
import { RunError } from "../outcome.ts";
import type { Usage } from "../results/summary.ts";
import { Secrets } from "../secrets/secrets.ts";
import { type Purse, usageOf } from "./budget.ts";
import { type Chat, type ChatRequest, ModelError, type Reply } from "./chat.ts";
import { type Endpoint, endpointOf } from "./endpoints.ts";
import type { FakeScript } from "./fake-script.ts";
import { fakeChat } from "./fake.ts";

const CALL_TIMEOUT_MS = 300_000;

export interface Caller {
  signal: AbortSignal;
  spent(usage: Usage): void;
  fellBack(detail: string): void;
}

export class Gateway {
  readonly secrets: Secrets;
  readonly fakeScript: FakeScript;
  readonly #chats = new Map<string, Promise<Chat>>();
  readonly #fakeFailures = new Map<string, number>();

  constructor(readonly project: Project, readonly access: Access, private readonly purse: Purse, script: FakeScript) {
    this.secrets = new Secrets(project, access);
    this.fakeScript = { ...access.models.fake, ...script };
  }

  /** Throws where the model cannot be used, such as for want of a key. */
  endpoint(model: string): Promise<Endpoint> {
    return endpointOf(model, this.access.models, this.secrets, this.project.environment);
  }

  /** Asks each model in turn. `read` throws a `ModelError` for a reply that is of no use. */
  async ask<T>(models: string[], request: ChatRequest, read: (reply: Reply) => T, caller: Caller): Promise<T> {
    const failures: string[] = [];
    for (const [index, model] of models.entries()) {
      if (index > 0) caller.fellBack(`${failures.at(-1)}; trying ${model}`);
      try {
        return await this.#askOne(model, request, read, caller);
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        failures.push(`${model}: ${error.message}`);
      }
    }
    throw new RunError("infra", `No usable answer from ${failures.join("; nor from ")}`);
  }

  async #askOne<T>(model: string, request: ChatRequest, read: (reply: Reply) => T, caller: Caller): Promise<T> {
    const { attempts = 3, backoff = 500, max_backoff = 10_000 } = this.access.models.retry ?? {};
    const chat = await this.#chat(model);
    const late = (): Error => new ModelError(`no answer within ${formatDuration(CALL_TIMEOUT_MS)}`, true);
    for (let attempt = 1;; attempt++) {
      this.purse.check();
      try {
        const reply = await withDeadline(CALL_TIMEOUT_MS, caller.signal, late, (signal) => chat(request, signal));
        const usage = await usageOf(model, reply);
        this.purse.charge(usage);
        caller.spent(usage);
        return read(reply);
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        const reason = firstLine(this.project.redactor.text(messageOf(error)).replace(/\s+/g, " "), 400);
        this.project.workspace.log(`${model}, attempt ${attempt}: ${reason}`);
        if (!error.retryable || attempt >= attempts) {
          throw new ModelError(`${reason} (${plural(attempt, "attempt")})`, false);
        }
        await pause(Math.min(Math.max(backoff * 2 ** (attempt - 1), error.retryAfterMs), max_backoff), caller.signal);
      }
    }
  }

  #chat(model: string): Promise<Chat> {
    const chat = this.#chats.get(model) ??
      this.endpoint(model).then(async (endpoint) =>
        endpoint.provider === "fake"
          ? fakeChat(endpoint.id, this.fakeScript, this.#fakeFailures)
          : await (await import("./providers.ts")).providerChat(endpoint)
      );
    this.#chats.set(model, chat);
    return chat;
  }
}
