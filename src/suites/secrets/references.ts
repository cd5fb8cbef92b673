// References to secrets: `env:VAR`, `file:///path#key?decode=base64`, `dotenv://.env#VAR`, chained by commas.
import type { Level } from "../load/problems.ts";

export const SCHEMES = ["env", "file", "dotenv"];
const OTHER_SCHEMES = [
  "aws-sm",
  "aws-ps",
  "vault",
  "gcp-sm",
  "azure-kv",
  "k8s-secret",
  "op",
  "doppler",
  "infisical",
  "sops",
];

export interface Reference {
  written: string;
  scheme: string;
  /** A variable's name or a file's path. */
  location: string;
  /** A key, or a JSON pointer. */
  field?: string;
  decode?: string;
}

export function parseChain(chain: string): Reference[] {
  return chain.split(/,(?= {0,9}[a-z][a-z\d-]{0,20}:)/).map((part) => {
    const written = part.trim();
    const [, scheme = "", rest = ""] = /^([a-z][a-z\d-]*):(?:\/\/)?(.*)$/s.exec(written) ?? [];
    const decode = /\?decode=(\w*)/.exec(rest);
    const [location = "", field] = rest.replace(decode?.[0] ?? "", "").split("#", 2);
    // `file:///C:/keys` names the drive C.
    return { written, scheme, location: location.replace(/^\/(?=[A-Za-z]:)/, ""), field, decode: decode?.[1] };
  });
}

/** The message never quotes the reference, which may be the secret itself, written there by mistake. */
export function referenceFault(chain: string): { message: string; level: Level } | null {
  for (const { scheme, location, field, decode } of parseChain(chain)) {
    if (OTHER_SCHEMES.includes(scheme)) {
      const message = `The scheme "${scheme}" is not implemented: export the value, and use env:VAR.`;
      return { message, level: "warning" };
    }
    if (!SCHEMES.includes(scheme) || !location) {
      return { message: "Write env:VAR, file:///path or dotenv://.env#VAR, never the value itself.", level: "error" };
    }
    if (scheme === "dotenv" && !field) return { message: "Name the variable: dotenv://.env#VAR.", level: "error" };
    if (decode !== undefined && decode !== "base64") return { message: "Only decode=base64 is known.", level: "error" };
  }
  return null;
}
