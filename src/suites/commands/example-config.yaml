# Every key is optional. `testimony suite schema config` prints them all.
version: 1
suites: ["**/*.suite.yaml"]

models:
  # Also anthropic/..., openai/... and ollama/...; `testimony suite doctor` tells which key is needed.
  default: googleai/gemini-2.5-flash

defaults:
  timeout: 3m

budgets:
  max_cost_usd: 5
  max_tokens: 2000000
