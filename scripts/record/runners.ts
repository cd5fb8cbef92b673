// Remakes the recordings of JavaScript, Go, Ruby and TAP runners from the projects in fixtures/broken.
//
//     deno run -A scripts/record/runners.ts [javascript] [go] [ruby] [tap]
//
// It needs Node.js 20, Go 1.26, and Debian 12's ruby-rspec, ruby-rspec-junit-formatter, bats and perl.
import { DENO } from "../shell.ts";
import { recordProjects } from "./recorder.ts";

const NPM_PACKAGES = [
  "@playwright/test@1.66.1",
  "chai@4.5.0",
  "jest@30.5.2",
  "jest-junit@17.0.0",
  "mocha@11.7.5",
  "mocha-junit-reporter@2.2.1",
  "tape@5.11.0",
  "vite@6.4.6",
  "vitest@3.2.7",
];

recordProjects({
  javascript: {
    install: `npm init --yes && npm install --no-audit --no-fund ${NPM_PACKAGES.join(" ")}`,
    commands: [
      "JEST_JUNIT_OUTPUT_FILE=$OUT/jest.xml npx jest --roots jest -i --json --outputFile $OUT/jest.json --reporters jest-junit",
      "npx vitest run --dir test --reporter json --reporter junit --outputFile.json $OUT/vitest.json --outputFile.junit $OUT/vitest.xml",
      "npx vitest run --dir test --reporter tap > $OUT/vitest.tap",
      "npx mocha mocha --reporter json > $OUT/mocha.json",
      "MOCHA_FILE=$OUT/mocha.xml npx mocha mocha --reporter mocha-junit-reporter",
      "PLAYWRIGHT_JSON_OUTPUT_FILE=$OUT/playwright.json PLAYWRIGHT_JUNIT_OUTPUT_FILE=$OUT/playwright.xml npx playwright test --reporter json,junit",
      "node --test --test-reporter tap node/*.cjs > $OUT/node.tap",
      "node --test --test-reporter junit node/*.cjs > $OUT/node.xml",
      "node tape/cart.cjs > $OUT/tape.tap",
      `"${DENO}" test -A --reporter tap --junit-path $OUT/deno.xml deno > $OUT/deno.tap`,
    ],
  },
  go: {
    install: "go mod tidy && GOBIN=$PWD/bin go install gotest.tools/gotestsum@v1.13.0",
    commands: ["bin/gotestsum --jsonfile $OUT/go.jsonl --junitfile $OUT/gotestsum.xml -- -count 1 -timeout 2s ./..."],
  },
  ruby: {
    commands: [
      "rspec --format json --out $OUT/rspec.json --format RspecJunitFormatter --out $OUT/rspec.xml",
      "rspec unloadable --format json --out $OUT/rspec-unloadable.json",
    ],
  },
  tap: {
    commands: [
      "bats --tap cart.bats > $OUT/bats.tap",
      "prove --verbose --merge *.t > $OUT/prove.tap",
      "prove *.t > $OUT/prove-quiet.tap 2>&1",
    ],
  },
});
