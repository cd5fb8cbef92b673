// What each CI service says about the build that is running.
import type { Environment } from "../system/process.ts";

export interface Build {
  /** Names one attempt at this job. */
  job?: string;
  /** Is the same in all the jobs of a build, and stays so when some are run again. */
  pipeline?: string;
  project?: string;
  branch?: string;
  commit?: string;
  /** The branch that a pull request is to be merged into. */
  target?: string;
}

/** `owner/name` from any spelling of a remote's address, as CI services write it. It never holds the credentials. */
export function projectOfRemote(address: string | null | undefined): string | undefined {
  const trimmed = address?.trim().replace(/(?:\.git)?(?<![\\/])[\\/]*$/, "") ?? "";
  const hosted = /^(?:(?!file:)\w[\w+]*:\/\/[^/]+\/|[^/\\:]{2,}:(?!\/\/)\/?)([^?#]+)/.exec(trimmed)?.[1];
  return (hosted?.slice(hosted.lastIndexOf("@") + 1) ?? trimmed.split(/[\\/]/).at(-1)) || undefined;
}

function joined(...parts: (string | undefined)[]): string | undefined {
  return parts.every(Boolean) ? parts.join("-") : undefined;
}

export const USUAL_TRUNKS = ["main", "master"];

/** A pull request from a fork's `main` must not enter the history of ours, whichever branch it is meant for. */
function branches(source: string | undefined, target: string | undefined, request: string | undefined): Build {
  const isMistakable = target !== undefined && [target, ...USUAL_TRUNKS].includes(source ?? "");
  return { branch: isMistakable ? `pull/${request ?? source}` : source, target };
}

const SERVICES: Record<string, (env: Environment) => Build> = {
  GITHUB_ACTIONS: (env) => ({
    job: joined("github", env.GITHUB_RUN_ID, env.GITHUB_RUN_ATTEMPT ?? "1"),
    pipeline: joined("github", env.GITHUB_RUN_ID),
    project: env.GITHUB_REPOSITORY,
    commit: env.GITHUB_SHA,
    ...branches(
      env.GITHUB_HEAD_REF ?? env.GITHUB_REF_NAME ?? env.GITHUB_REF?.replace(/^refs\/(?:heads|tags)\//, ""),
      env.GITHUB_BASE_REF,
      env.GITHUB_REF?.match(/^refs\/pull\/(\d+)/)?.[1],
    ),
  }),
  GITLAB_CI: (env) => ({
    job: joined("gitlab", env.CI_JOB_ID ?? env.CI_PIPELINE_ID),
    pipeline: joined("gitlab", env.CI_PIPELINE_ID),
    project: env.CI_PROJECT_PATH,
    commit: env.CI_COMMIT_SHA,
    ...branches(
      env.CI_MERGE_REQUEST_SOURCE_BRANCH_NAME ?? env.CI_COMMIT_BRANCH ?? env.CI_COMMIT_REF_NAME,
      env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME,
      env.CI_MERGE_REQUEST_IID,
    ),
  }),
  JENKINS_URL(env) {
    const build = env.BUILD_TAG ?? joined("jenkins", env.JOB_NAME, env.BUILD_NUMBER);
    const branch = env.CHANGE_BRANCH ?? env.BRANCH_NAME ??
      env.GIT_BRANCH?.replace(/^(?:refs\/(?:remotes|heads)\/)?(?:origin\/)?/, "");
    return {
      job: build,
      pipeline: build,
      project: projectOfRemote(env.GIT_URL),
      commit: env.GIT_COMMIT,
      ...branches(branch, env.CHANGE_TARGET, env.CHANGE_ID),
    };
  },
  BUILDKITE: (env) => ({
    job: joined("buildkite", env.BUILDKITE_JOB_ID ?? env.BUILDKITE_BUILD_ID),
    pipeline: joined("buildkite", env.BUILDKITE_BUILD_ID),
    project: projectOfRemote(env.BUILDKITE_REPO) ?? env.BUILDKITE_PIPELINE_SLUG,
    // A build started by hand has this in place of a commit.
    commit: env.BUILDKITE_COMMIT === "HEAD" ? undefined : env.BUILDKITE_COMMIT,
    ...branches(env.BUILDKITE_BRANCH, env.BUILDKITE_PULL_REQUEST_BASE_BRANCH, env.BUILDKITE_PULL_REQUEST),
  }),
  CIRCLECI: (env) => ({
    job: joined("circleci", env.CIRCLE_PROJECT_REPONAME, env.CIRCLE_BUILD_NUM),
    pipeline: joined("circleci", env.CIRCLE_WORKFLOW_WORKSPACE_ID ?? env.CIRCLE_WORKFLOW_ID),
    project: [env.CIRCLE_PROJECT_USERNAME, env.CIRCLE_PROJECT_REPONAME].filter(Boolean).join("/") || undefined,
    commit: env.CIRCLE_SHA1,
    branch: env.CIRCLE_BRANCH ?? env.CIRCLE_TAG,
  }),
};

export function buildOf(environment: Environment): Build | undefined {
  const service = Object.entries(SERVICES).find(([marker]) => environment[marker])?.[1];
  // Services set a variable that does not apply to the empty string.
  return service?.(Object.fromEntries(Object.entries(environment).filter(([, value]) => value)));
}
