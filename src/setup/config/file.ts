// A client's config file: reading our entry, and changing that and nothing else.
import { readFile } from "node:fs/promises";
import path from "node:path";
import { codeOf, ExpectedError, messageOf } from "../../model/errors.ts";
import { asObject, isObject, type JsonObject } from "../../model/json.ts";
import { type Client, SERVER_NAME } from "../clients.ts";
import { json } from "./json.ts";
import type { Entry, Syntax } from "./syntax.ts";
import { toml } from "./toml.ts";

export interface ConfigFile {
  client: Client;
  file: string;
  /** Null where there is no file yet. */
  text: string | null;
  data: JsonObject;
  /** Our server's, if the file has one. */
  entry?: JsonObject;
}

const BYTE_ORDER_MARK = /^\ufeff/;

function syntaxOf({ file }: Client): Syntax {
  return file.endsWith(".toml") ? toml : json;
}

async function readText(file: string): Promise<string | null> {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(await readFile(file));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return null;
    throw error instanceof TypeError ? new Error("it is not UTF-8 text") : error;
  }
}

export async function readConfig(client: Client, folder: string): Promise<ConfigFile> {
  const file = path.join(folder, client.file);
  try {
    const text = await readText(file);
    const data = syntaxOf(client).parse((text ?? "").replace(BYTE_ORDER_MARK, ""));
    const servers = data[client.key] ?? {};
    if (!isObject(servers)) throw new Error(`"${client.key}" must hold servers by name`);
    const entry = servers[SERVER_NAME];
    if (entry !== undefined && !isObject(entry)) throw new Error(`"${SERVER_NAME}" must hold a server's settings`);
    return { client, file, text, data, entry };
  } catch (error) {
    const reason = error instanceof RangeError ? "it is nested too deeply" : messageOf(error);
    const message = `Cannot read ${file}: ${reason}. The file is unchanged. Correct it, and try again.`;
    throw new ExpectedError("ConfigParseError", message, { cause: error });
  }
}

/** Equal for equal data, whatever the order of its keys. */
function canonical(data: unknown): string {
  return JSON.stringify(data, (_, value: unknown) => {
    if (typeof value === "bigint") return `${value}n`;
    return isObject(value) ? Object.fromEntries(Object.keys(value).sort().map((key) => [key, value[key]])) : value;
  });
}

/** The file's text with these fields in our entry. An edit counts only if parsing it shows that nothing else moved. */
export function withEntry({ client, file, text, data, entry }: ConfigFile, fields: Entry): string {
  const changed = Object.entries(fields).filter(([name, value]) => canonical(value) !== canonical(entry?.[name]));
  if (text !== null && changed.length === 0) return text;
  const syntax = syntaxOf(client);
  const servers = { ...asObject(data[client.key]), [SERVER_NAME]: { ...entry, ...fields } };
  const wanted = canonical({ ...data, [client.key]: servers });
  const mark = text?.match(BYTE_ORDER_MARK)?.[0] ?? "";
  const before = (text ?? "").slice(mark.length);
  for (const edited of syntax.edits(before, client.key, SERVER_NAME, Object.fromEntries(changed))) {
    try {
      if (canonical(syntax.parse(edited)) === wanted) return mark + edited;
    } catch {
      // This proposal broke the syntax, and the next one may not.
    }
  }
  throw new ExpectedError(
    "SetupError",
    `"${client.key}" in ${file} is repeated or written in a way that cannot be edited safely. The file is unchanged. ` +
      "Add the server yourself: --print shows its entry.",
  );
}

/** A whole config file that holds only our entry. */
export function entryAlone(client: Client, fields: Entry): string {
  return withEntry({ client, file: client.file, text: null, data: {} }, fields);
}
