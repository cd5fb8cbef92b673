# testimony's own MCP server, tested by itself. It writes into the folder that it is run from.
suite: testimony

targets:
  handshake: { type: mcp, command: testimony, args: [mcp], protocol: legacy }
  stateless: { type: mcp, command: testimony, args: [mcp], protocol: modern }
  read-only: { type: mcp, command: testimony, args: [mcp, --read-only] }

vars:
  log: |
    ============================= test session starts ==============================
    collected 2 items

    tests/test_cart.py .F                                                    [100%]

    =================================== FAILURES ===================================
    __________________________________ test_total __________________________________

        def test_total():
    >       assert total() == 775
    E       assert 525 == 775

    tests/test_cart.py:14: AssertionError
    =========================== short test summary info ============================
    FAILED tests/test_cart.py::test_total - assert 525 == 775
    ========================= 1 failed, 1 passed in 0.02s ==========================

tests:
  - name: reads a pytest log after a handshake
    target: handshake
    calls: &read-log
      - tool: parse_pytest_output
        args: { raw_text: "{{vars.log}}" }
        expect: { contains: [test_total, assert 525 == 775] }

  - name: reads a pytest log without a handshake
    target: stateless
    calls: *read-log

  - name: names each error first
    target: handshake
    calls:
      - tool: triage_failures
        args: { no_such_argument: 1 }
        expect: { error: true, regex: "^UsageError: " }
      - tool: diff_test_results
        args: {}
        expect: { error: true, regex: "^\\w+Error: " }

  - name: starts, checks and runs a suite of its own
    target: stateless
    calls:
      - tool: suite_init
        args: { dir: "inner-{{session}}" }
        expect: { contains: { exit_code: 0 } }
      - tool: suite_validate
        args: { paths: ["inner-{{session}}"], strict: true }
        expect: { contains: { exit_code: 0 } }
      - tool: suite_run
        args: { paths: ["inner-{{session}}"], filter: answers }
        expect:
          contains: { exit_code: 0, summary: { tests: [{ name: answers and refuses, passed: true }] } }
          schema: { type: object, required: [out_dir, resource_uri, console] }

  - name: a read-only server runs nothing
    target: read-only
    calls:
      - tool: suite_run
        expect: { error: Unknown tool }
