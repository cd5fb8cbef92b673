import type { Access, SecretSource } from "./plan.ts";
import type { Report } from "./problems.ts";
import type { Project } from "./project.ts";
import type { Settings } from "./settings-shape.ts";
import { fillOnLoad } from "./templates.ts";

interface Layer {
  settings: Settings;
  folder: string;
  report: Report;
}

function sourcesOf({ settings, folder }: Layer): [string, SecretSource][] {
  return Object.entries(settings.secrets ?? {}).map(([name, chain]) => [name, { chain, folder }]);
}

/** The project's models, secrets and vars, overridden key by key by a suite's. */
export function accessOf(project: Project, suite?: Layer): Access {
  const layers = [
    { settings: project.config, folder: project.folder, report: project.report },
    ...suite ? [suite] : [],
  ];
  const secrets = Object.fromEntries(layers.flatMap(sourcesOf));
  const vars = { ...project.config.vars, ...suite?.settings.vars, ...project.vars };
  const scope = { vars, variables: project.variables, secretNames: Object.keys(secrets), test: "" };
  const [base = {}, over = {}] = layers.map(({ settings, report }) =>
    fillOnLoad(settings.models, ["models"], scope, report)
  );
  const models = {
    ...base,
    ...over,
    credentials: { ...base.credentials, ...over.credentials },
    fallback: { ...base.fallback, ...over.fallback },
    retry: { ...base.retry, ...over.retry },
    fake: { ...base.fake, ...over.fake },
  };
  return { models, secrets, vars };
}
