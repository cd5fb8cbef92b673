import assert from "node:assert/strict";
import { buildOf, projectOfRemote } from "../../src/ledger/ci.ts";

Deno.test("every spelling of a remote gives the same project, without its credentials", () => {
  const remotes = [
    "git@git.test:acme/shop.git",
    "https://ann:pw@git.test/acme/shop.git/",
    "ssh://git@git.test:22/acme/shop",
  ];
  assert.deepEqual(new Set(remotes.map(projectOfRemote)), new Set(["acme/shop"]));
  assert.deepEqual(["/srv/git/shop.git", "C:\\git\\shop", "file:///srv/shop", null].map(projectOfRemote), [
    "shop",
    "shop",
    "shop",
    undefined,
  ]);
});

const SERVICES: [variables: string, job: string, pipeline: string, target?: string][] = [
  [
    "GITHUB_ACTIONS=true GITHUB_RUN_ID=7 GITHUB_RUN_ATTEMPT=2 GITHUB_REPOSITORY=acme/shop GITHUB_SHA=abc GITHUB_HEAD_REF= GITHUB_REF_NAME=fix/a",
    "github-7-2",
    "github-7",
  ],
  [
    "GITLAB_CI=true CI_JOB_ID=9 CI_PIPELINE_ID=7 CI_PROJECT_PATH=acme/shop CI_COMMIT_SHA=abc " +
    "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=fix/a CI_MERGE_REQUEST_TARGET_BRANCH_NAME=develop",
    "gitlab-9",
    "gitlab-7",
    "develop",
  ],
  [
    "JENKINS_URL=x BUILD_TAG=jenkins-shop-7 GIT_URL=git@git.test:acme/shop.git GIT_COMMIT=abc GIT_BRANCH=origin/fix/a",
    "jenkins-shop-7",
    "jenkins-shop-7",
  ],
  [
    "BUILDKITE=true BUILDKITE_JOB_ID=9 BUILDKITE_BUILD_ID=7 BUILDKITE_REPO=git@git.test:acme/shop.git BUILDKITE_COMMIT=abc BUILDKITE_BRANCH=fix/a",
    "buildkite-9",
    "buildkite-7",
  ],
  [
    "CIRCLECI=true CIRCLE_BUILD_NUM=9 CIRCLE_WORKFLOW_ID=7 CIRCLE_PROJECT_USERNAME=acme CIRCLE_PROJECT_REPONAME=shop CIRCLE_SHA1=abc CIRCLE_BRANCH=fix/a",
    "circleci-shop-9",
    "circleci-7",
  ],
];

Deno.test("each CI service gives the run's labels", () => {
  for (const [variables, job, pipeline, target] of SERVICES) {
    const build = buildOf(Object.fromEntries(variables.split(" ").map((pair) => pair.split("="))));
    assert.deepEqual({ target: undefined, ...build }, {
      job,
      pipeline,
      target,
      project: "acme/shop",
      commit: "abc",
      branch: "fix/a",
    });
  }
  assert.equal(buildOf({ CI: "true" }), undefined);
});

Deno.test("a pull request from a fork's main stays out of main's history", () => {
  for (const [source, target] of [["main", "main"], ["main", "release"], ["develop", "develop"]]) {
    const refs = { GITHUB_HEAD_REF: source, GITHUB_BASE_REF: target, GITHUB_REF: "refs/pull/12/merge" };
    const build = buildOf({ GITHUB_ACTIONS: "true", ...refs });
    assert.deepEqual([build?.branch, build?.target], ["pull/12", target]);
  }
});
