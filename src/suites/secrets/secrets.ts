// Reads secrets when they are first needed, and tells the redactor of each.
import { Buffer } from "node:buffer";
import path from "node:path";
import { parseEnv } from "node:util";
import { ExpectedError, messageOf } from "../../model/errors.ts";
import { confine } from "../../system/confinement.ts";
import { readTextOrNull } from "../../system/files.ts";
import type { Access } from "../load/plan.ts";
import type { Project } from "../load/project.ts";
import { fill, keyIn, secretsNamedIn } from "../load/templates.ts";
import { RunError } from "../outcome.ts";
import { asText, own, parseJson, valueAt } from "../values.ts";
import { parseChain, type Reference, SCHEMES } from "./references.ts";

export interface Found {
  value: string;
  /** The link of the chain that answered. */
  from: string;
}

function fieldOf(text: string, { scheme, field, written }: Reference): string | undefined {
  if (field === undefined) return scheme === "file" ? text.replace(/\r?\n$/, "") : text;
  if (scheme === "dotenv") return own(parseEnv(text), field);
  const document = parseJson(text);
  if (document === undefined) throw new RunError("infra", `${written} picks a field from something that is not JSON.`);
  const pointer = field.split("/").slice(1).map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const value = valueAt(document, field.startsWith("/") ? pointer : [field]);
  return value === undefined || value === null ? undefined : asText(value);
}

export class Secrets {
  readonly #found = new Map<string, Promise<Found | null>>();

  constructor(private readonly project: Project, private readonly access: Access) {
    // A server inherits the environment, so it can repeat a secret that no selected test uses.
    for (const [name, { chain }] of Object.entries(access.secrets)) {
      for (const { scheme, location } of parseChain(chain)) {
        if (scheme === "env") project.redactor.add(name, own(project.environment, location));
      }
    }
  }

  /** Null where no link has a value. A provider's key need not be declared: it is then read from the environment. */
  find(name: string): Promise<Found | null> {
    const found = this.#found.get(name) ?? this.#followChain(name);
    this.#found.set(name, found);
    return found;
  }

  /** The value with its `{{secrets.NAME}}` filled in. */
  async reveal<T>(value: T): Promise<T> {
    const values = new Map<string | undefined, string>();
    for (const name of secretsNamedIn(value)) values.set(name, (await this.require(name)).value);
    return fill(value, (name) => values.get(keyIn("secrets", name)));
  }

  /** Like `reveal`, for a text that is secret as a whole, however it was written. */
  async revealKey(template: string): Promise<string> {
    const key = await this.reveal(template);
    if (this.project.redactor.text(key) === key) this.project.redactor.add("API_KEY", key);
    return key;
  }

  async require(name: string): Promise<Found> {
    const found = await this.find(name);
    if (found) return found;
    const chain = own(this.access.secrets, name)?.chain ?? `env:${name}`;
    throw new ExpectedError("SuiteError", `The secret ${name} has no value in ${chain}. Set it there.`);
  }

  async #followChain(name: string): Promise<Found | null> {
    const { chain = `env:${name}`, folder = "" } = own(this.access.secrets, name) ?? {};
    const filled = chain.replace(/\$\{(\w+)(?::-([^}]{0,2000}))?\}/g, (_, key: string, fallback?: string) => {
      const value = own(this.access.vars, key) ?? fallback;
      if (value !== undefined) return value;
      throw new ExpectedError("SuiteError", `The secret ${name} uses \${${key}}. Add it to vars, or pass --var.`);
    });
    for (const reference of parseChain(filled)) {
      const text = await this.#read(name, reference, folder);
      const stored = text === undefined ? undefined : fieldOf(text, reference);
      const value = stored && reference.decode ? Buffer.from(stored, "base64").toString() : stored;
      if (!value) continue;
      if (own(this.access.secrets, name)) this.project.redactor.add(name, value);
      return { value, from: reference.written };
    }
    return null;
  }

  async #read(name: string, { scheme, location }: Reference, folder: string): Promise<string | undefined> {
    if (!SCHEMES.includes(scheme)) {
      throw new ExpectedError(
        "SuiteError",
        `The secret ${name} uses ${scheme}, which is not implemented. Use env:VAR.`,
      );
    }
    if (scheme === "env") return own(this.project.environment, location);
    const file = path.resolve(folder, location);
    await confine(file, this.project.workspace.confinedTo);
    return await readTextOrNull(file).then((text) => text ?? undefined, (error: unknown) => {
      throw new RunError("infra", `Could not read the secret ${name}: ${messageOf(error)}`);
    });
  }
}
