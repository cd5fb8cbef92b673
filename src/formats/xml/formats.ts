// Each reader is loaded when a file needs it.
import type { Run } from "../../model/run.ts";
import type { XmlFormat, XmlRoot } from "../format.ts";
import type { XmlElement } from "./tree.ts";

type TreeReader = (root: XmlElement) => Run;

function treeFormat(name: string, matches: (root: XmlRoot) => boolean, load: () => Promise<TreeReader>): XmlFormat {
  const read: XmlFormat["read"] = async (text, outside) =>
    (await load())(await (await import("./tree.ts")).readTree(text, outside));
  return { kind: "xml", name, matches, read };
}

const loadNunit = async (): Promise<TreeReader> => (await import("./nunit.ts")).readNunit;

export const XML_FORMATS: XmlFormat[] = [
  {
    kind: "xml",
    name: "junit",
    streamed: true,
    matches: ({ name }) => name === "testsuites" || name === "testsuite",
    read: async (text, outside) => (await import("./junit/read.ts")).readJunit(text, outside),
  },
  treeFormat(
    "trx",
    // CppUnit has the same root, without attributes.
    ({ name, attributes }) => name === "TestRun" && Object.keys(attributes).length > 0,
    async () => (await import("./trx.ts")).readTrx,
  ),
  treeFormat("nunit3", ({ name }) => name === "test-run", loadNunit),
  treeFormat("nunit2", ({ name }) => name === "test-results", loadNunit),
  treeFormat(
    "xunit",
    // Maven's packaging descriptors and Windows manifests are called `assembly` too.
    ({ name, attributes }) => name === "assemblies" || (name === "assembly" && "total" in attributes),
    async () => (await import("./xunit.ts")).readXunit,
  ),
  treeFormat("testng", ({ name }) => name === "testng-results", async () => (await import("./testng.ts")).readTestng),
];
