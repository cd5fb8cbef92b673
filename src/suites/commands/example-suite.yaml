# This suite tests testimony's own MCP server, so it passes offline with nothing installed.
# To test your server, change the target and the tools. `testimony suite schema` prints every key.
suite: first

targets:
  server:
    type: mcp
    command: testimony # or a path relative to this file; or, in place of command and args, a url
    args: [suite, mcp, --read-only]

# Fake models say what is written here. Remove this block to use the real ones of testimony.yaml.
models:
  default: fake/text
  simulator: fake/simulator
  judge: fake/judge
  fake:
    simulator:
      - { say: "Can I limit what a run spends?", stop: true, reason: "has asked" }
    text:
      - calls: [{ tool: suite_schema, args: { which: config } }]
      - "Yes: set max_cost_usd under budgets."

tests:
  # Direct calls need no model. They are free and give the same result every time.
  - name: answers and refuses
    target: server
    calls:
      - tool: suite_schema
        args: { which: config }
        expect: { contains: max_cost_usd }
      - tool: suite_schema
        args: { which: nothing }
        expect: { error: true }
    assert:
      - metric: { name: mcp_tools, gte: 3 }

  # In a scenario, a simulated user talks to a model whose tool calls run on the server.
  - name: explains the budget
    target: server
    persona: { name: Sam, style: brief and a little hurried }
    scenario: { goal: Find out how to limit the cost of a run, max_turns: 3 }
    assert:
      - tool_called: { name: suite_schema, args: { which: config } }
      - contains: max_cost_usd
      - grounded: { context: { tool: suite_schema } }
      - judge: The agent names the setting that limits the cost
      - pack: graceful_degradation
