import { z } from "zod";
import { block, jsonMap, name, texts } from "../load/block.ts";

const toolReply = block({
  text: z.string().optional(),
  calls: z.array(block({ tool: name, args: jsonMap.optional() })).optional(),
});

export const fakeScriptShape = block({
  text: z.array(z.union([z.string(), toolReply])).min(1).optional()
    .describe("The replies of fake/text, one for each model call, in a cycle"),
  simulator: z.array(block({
    say: z.string().optional(),
    stop: z.boolean().optional(),
    reason: z.string().optional(),
    hang_up: z.boolean().optional(),
  })).min(1).optional().describe("One for each turn; the last repeats"),
  judge: block({
    pass: z.boolean().optional(),
    score: z.number().optional(),
    reason: z.string().optional(),
    evidence: texts.optional(),
  }).optional(),
  generate: block({ tests: z.array(jsonMap) }).optional(),
  fail: z.record(z.string(), z.int().min(0)).optional().describe("How many first calls of each fake model fail"),
}).describe("What the fake models say");

export type FakeScript = z.output<typeof fakeScriptShape>;
