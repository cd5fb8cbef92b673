// What a connection needs from a way of reaching a server, and what is seen of the server on the way.
import type { Transport } from "@modelcontextprotocol/client";
import { codeOf, messageOf } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { plural } from "../../model/text.ts";

/** The most that a server may send as one message, or without answering. */
export const FLOOD_BYTES: number = LIMITS.requestBytes;

export interface Exchange {
  startedAt: string;
  ms: number;
  method: string;
  url: string;
  requestHeaders: Record<string, string>;
  requestBody: string;
  status: number;
  statusText: string;
  responseHeaders: Record<string, string>;
  responseBody: string;
}

/** Not yet redacted. */
export interface Observations {
  stderr: string;
  /** Lines on standard output that are not protocol messages: how many, and the first few. */
  noiseLines: number;
  noise: string[];
  traffic: Exchange[];
}

export function noObservations(): Observations {
  return { stderr: "", noiseLines: 0, noise: [], traffic: [] };
}

export function describeNoise({ noiseLines, noise }: Observations): string {
  return `The server printed ${plural(noiseLines, "line")} on standard output outside the protocol, first: ${noise[0]}`;
}

export interface Link {
  transport: Transport;
  /** Ends the session and whatever was started for it. */
  close(): Promise<void>;
}

/** Says that the server is gone or unusable, with what it did: "exited with code 1". */
export type Lose = (what: string) => void;

export function networkReason(error: unknown): string {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  return codeOf(cause) ?? messageOf(cause);
}
