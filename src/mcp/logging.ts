import type { Server } from "@modelcontextprotocol/server";
import { cleared } from "../operations/perform.ts";
import type { ServerOptions } from "./options.ts";

/** Gives options whose `-v` lines also go to a client that has asked for the debug level. */
export function serveLogging(server: Server, options: ServerOptions): ServerOptions {
  let wanted = false;
  server.setRequestHandler("logging/setLevel", ({ params }) => {
    wanted = params.level === "debug";
    return {};
  });
  const send = async (message: string): Promise<void> => {
    const data = await cleared(message, options.settings);
    await server.notification({ method: "notifications/message", params: { level: "debug", data } });
  };
  return {
    ...options,
    log(message) {
      options.log(message);
      if (wanted) send(message).catch(() => {});
    },
  };
}
