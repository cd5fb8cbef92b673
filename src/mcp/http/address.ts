import { isIP } from "node:net";
import { ExpectedError } from "../../model/errors.ts";

export interface Address {
  /** Empty for every interface. An IPv6 address has no brackets. */
  host: string;
  port: number;
}

export function parseAddress(text: string): Address {
  const [, bracketed, plain, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]*)):(\d{1,5})$/i.exec(text) ?? [];
  if (port !== undefined && Number(port) <= 65_535) {
    return { host: (bracketed ?? plain ?? "").toLowerCase(), port: Number(port) };
  }
  throw new ExpectedError("UsageError", `--http ${text} is no address. Write HOST:PORT, such as 127.0.0.1:8765.`);
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "::1" || (isIP(host) === 4 && host.startsWith("127."));
}

export function hostInUrl(host: string): string {
  return host.includes(":") ? `[${host}]` : host;
}
