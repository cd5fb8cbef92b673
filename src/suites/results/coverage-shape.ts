import { z } from "zod";

const rows = z.array(z.object({ name: z.string(), count: z.int(), passed: z.int() }));

export const coverageShape = z.object({
  tests: z.int(),
  runs: z.int(),
  targets: rows,
  tags: rows.optional(),
  assertions: rows.optional(),
  stop_reasons: rows.optional(),
  tools: z.array(z.object({ name: z.string(), calls: z.int(), tests: z.int(), declared: z.boolean().optional() }))
    .optional(),
  uncalled_tools: z.array(z.string()).optional(),
});

export type Coverage = z.output<typeof coverageShape>;
export type Rows = z.output<typeof rows>;
