// The `pytest:` block of testimony.yaml. MCP clients scrub the environment, so what a run needs is written here.
import { z } from "zod";

const words = z.union([z.string(), z.array(z.union([z.string(), z.number()]))]);

export const pytestSettingsShape = z.strictObject({
  interpreter: z.string().describe("The Python to run, relative to this file or a name on PATH").optional(),
  command: words.describe("A wrapper that starts pytest, such as `uv run pytest`").optional(),
  args: words.describe("Arguments for every run").optional(),
  env: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).describe("Environment variables")
    .optional(),
  env_file: z.string().describe("A dotenv file, relative to this file").optional(),
  timeout: z.union([z.number().positive(), z.string()]).describe("Seconds, or a duration such as `10m`").optional(),
});
