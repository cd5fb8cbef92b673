// Who may talk to the HTTP server. Its tools run code, and any web page can send a request to localhost.
import { localhostAllowedHostnames, validateHostHeader, validateOriginHeader } from "@modelcontextprotocol/server";
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { hostInUrl, isLoopback } from "./address.ts";

export interface Access {
  host: string;
  token?: string;
  /** More names by which clients may call the server, such as a proxy's. */
  allowedHosts: string[];
}

export interface Refusal {
  status: number;
  message: string;
  headers?: Record<string, string>;
}

/** Digests have one length, so the comparison takes the same time whatever was sent. */
function isSameSecret(given: string, secret: string): boolean {
  const digest = (text: string): Uint8Array => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(secret));
}

function isKnownHost(header: string | undefined, names: string[], { host, token }: Access): boolean {
  if (validateHostHeader(header, names).ok) return true;
  if (isLoopback(host) || header === undefined) return false;
  // A page that rebinds a DNS name to us has no token, and cannot make the browser send a bare address.
  const isAddress = isIP(header.replace(/:\d+$/, "").replace(/^\[|\]$/g, "")) !== 0;
  return token !== undefined || isAddress || validateHostHeader(header, [hostname().toLowerCase()]).ok;
}

export function refusalOf(headers: IncomingHttpHeaders, access: Access): Refusal | null {
  const names = [
    ...localhostAllowedHostnames(),
    hostInUrl(access.host),
    ...access.allowedHosts.map((name) => name.toLowerCase()),
  ];
  if (!isKnownHost(headers.host, names, access)) {
    return { status: 403, message: "This Host is not allowed. Start the server with --http-allow-host to add it." };
  }
  if (!validateOriginHeader(headers.origin, names).ok) {
    return { status: 403, message: "This Origin is not allowed. Start the server with --http-allow-host to add it." };
  }
  const bearer = /^Bearer +(\S.*)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
  if (access.token === undefined || isSameSecret(bearer, access.token)) return null;
  return {
    status: 401,
    message: "Send the server's token as a bearer token.",
    headers: { "WWW-Authenticate": "Bearer" },
  };
}
