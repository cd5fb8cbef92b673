// The page as one file. The verdict is plain HTML, so it shows at once, and also where scripts are blocked.
import { createHash } from "node:crypto";
import plotScript from "uplot/dist/uPlot.iife.min.js" with { type: "text" };
import plotStyles from "uplot/dist/uPlot.min.css" with { type: "text" };
import { placeOf } from "../analysis/frames.ts";
import type { Counts } from "../model/run.ts";
import { VERSION } from "../model/version.ts";
import pageScript from "./page.bundle.js" with { type: "text" };
import { dataBlocks } from "./page-blocks.ts";
import type { Gate, Report } from "./report.ts";
import { safeCause, safeLine } from "./safe-text.ts";
import baseStyles from "./styles/base.css" with { type: "text" };
import evidenceStyles from "./styles/evidence.css" with { type: "text" };
import frameStyles from "./styles/frame.css" with { type: "text" };
import historyStyles from "./styles/history.css" with { type: "text" };
import partStyles from "./styles/parts.css" with { type: "text" };
import { counted, gateLabel, headline, leadLabel, notesOf, number, warningsOf } from "./wording.ts";

const OWN_STYLES = [baseStyles, frameStyles, partStyles, evidenceStyles, historyStyles].join("");
const OPEN_WARNINGS = 3;
const GROUPS_WITHOUT_SCRIPT = 50;
const SENTENCE_CHARS = 2000;

function text(untrusted: string): string {
  return safeLine(untrusted, SENTENCE_CHARS).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function hashSource(content: string): string {
  return `'sha256-${createHash("sha256").update(content).digest("base64")}'`;
}

/** Nothing can load, and nothing can run but these very scripts. */
function policy(scripts: string[], styles: string): string {
  return [
    "default-src 'none'",
    `script-src ${scripts.map(hashSource).join(" ")}`,
    `style-src ${hashSource(styles)}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
}

function countLinks(counts: Counts): string {
  return (["failed", "passed", "skipped"] as const).map((key) => {
    const className = counts[key] > 0 ? key : "none";
    return `<a class="${className}" href="#tests?status=${key}"><strong>${number(counts[key])}</strong> ${key}</a>`;
  }).join(" ");
}

function warningCallouts(warnings: string[]): string {
  const callouts = warnings.map((warning) => `<p class="callout warn"><strong>Warning</strong> ${text(warning)}</p>`);
  const rest = callouts.splice(OPEN_WARNINGS);
  const summary = `<summary>${counted(rest.length, "more warning")}</summary>`;
  return callouts.join("") + (rest.length > 0 ? `<details class="fold">${summary}${rest.join("")}</details>` : "");
}

function gateCallout(gate: Gate): string {
  const { word, sign, tone } = gateLabel(gate);
  return `<p class="callout ${tone}"><a href="#gate"><strong>${sign} ${word}</strong></a> ${text(gate.summary)}</p>`;
}

function failuresWithoutScript({ groups }: Report): string {
  const items = groups.slice(0, GROUPS_WITHOUT_SCRIPT).map((group) => {
    const place = group.location ? ` at ${text(placeOf(group.location))}` : "";
    const tests = `${counted(group.tests.length, "test")}, first ${text(group.tests[0].id)}`;
    return `<li><strong>${text(safeCause(group))}</strong>${place}<br>${tests}</li>`;
  });
  if (groups.length > items.length) items.push(`<li>${counted(groups.length - items.length, "more cause")}</li>`);
  return `<ul>${items.join("\n")}</ul>
<p class="note">The details appear when this page's script has run. If a viewer blocks it, save the file and open it.</p>`;
}

export function renderHtml(report: Report): string {
  const { run, groups, gate, history } = report;
  const { word, sign, tone } = leadLabel(report);
  const scripts = history ? [plotScript, pageScript] : [pageScript];
  const styles = (history ? plotStyles : "") + OWN_STYLES;
  const trusted = run.complete && (run.counts.failed > 0 || tone === "good");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy(scripts, styles)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="testimony ${VERSION}">
<title>${sign} ${word}: ${text(report.title)}</title>
<link rel="icon" href="data:,">
<style>${styles}</style>
</head>
<body class="${trusted ? "trusted" : "doubtful"}">
<header id="verdict" class="${tone}"><div class="wrap">
<div class="outcome">
<span class="emblem" aria-hidden="true">${sign}</span>
<div class="grow">
<p class="about"><strong>${text(report.title)}</strong>${notesOf(report).map((note) => ` · ${text(note)}`).join("")}</p>
<h1><strong>${word}</strong> <span>${headline(run, groups.length)}</span></h1>
</div>
<p class="counts">${countLinks(run.counts)}</p>
</div>
<div id="bar"></div>
${warningCallouts(warningsOf(report))}${gate ? gateCallout(gate) : ""}
</div></header>
<nav aria-label="Views"><div id="tabs" class="wrap"></div></nav>
<main id="main" class="wrap" tabindex="-1">${failuresWithoutScript(report)}</main>
<footer class="wrap note">testimony ${VERSION} · <kbd>/</kbd> search · <kbd>j</kbd> <kbd>k</kbd> next and previous</footer>
${[...dataBlocks(report)].join("\n")}
${scripts.map((script) => `<script>${script}</script>`).join("\n")}
</body>
</html>
`;
}
