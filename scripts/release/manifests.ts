// The files from which users install a release's archives.
import type { Platform } from "../platforms.ts";
import type { Address } from "./address.ts";
import { type Archive, archiveName } from "./archive.ts";
import INSTALLER from "./install.sh" with { type: "text" };
import { NOTICES_FILE } from "./notices.ts";

export interface Release extends Address {
  version: string;
  archives: Archive[];
}

const DESCRIPTION = "Test evidence for coding agents and people, as an MCP server and a CLI";

function homebrewSources({ archives, base }: Release, os: Platform["os"]): string {
  const sources = archives.filter(({ platform }) => platform.os === os).map(({ platform, name, sha256 }) =>
    `    on_${platform.cpu === "x64" ? "intel" : "arm"} do
      url "${base}/${name}"
      sha256 "${sha256}"
    end`
  );
  return `  on_${os} do\n${sources.join("\n")}\n  end`;
}

function homebrewFormula(release: Release): string {
  return `class Testimony < Formula
  desc "${DESCRIPTION}"
  homepage "${release.repository ?? release.base}"
  version "${release.version}"
  license "MIT"

${homebrewSources(release, "macos")}

${homebrewSources(release, "linux")}

  def install
    bin.install "testimony"
    doc.install "${NOTICES_FILE}"
    generate_completions_from_executable(bin/"testimony", "completions")
  end

  test do
    assert_equal version.to_s, shell_output("#{bin}/testimony --version").strip
    (testpath/"junit.xml").write '<testsuite><testcase name="a"><failure message="no"/></testcase></testsuite>'
    assert_match "FAILED", shell_output("#{bin}/testimony triage junit.xml", 1)
  end
end
`;
}

function scoopManifest({ version, base, repository, archives }: Release): string {
  const archive = archives.find(({ platform }) => platform.os === "windows");
  if (!archive) throw new Error("Scoop needs the Windows archive.");
  const laterBase = base.split("/").map((part) =>
    part.replace(/^v/, "") === version ? part.replace(version, () => "$version") : part
  ).join("/");
  const manifest = {
    version,
    description: DESCRIPTION,
    homepage: repository ?? base,
    license: "MIT",
    architecture: { "64bit": { url: `${base}/${archive.name}`, hash: archive.sha256 } },
    bin: "testimony.exe",
    checkver: {
      url: repository ? `${repository}/releases/latest/download/testimony.json` : `${base}/testimony.json`,
      jsonpath: "$.version",
    },
    autoupdate: {
      architecture: { "64bit": { url: `${laterBase}/${archiveName(archive.platform, "$version")}` } },
      hash: { url: "$baseurl/SHA256SUMS" },
    },
  };
  return `${JSON.stringify(manifest, null, 4)}\n`;
}

/** By file name. */
export function manifestsOf(release: Release): Record<string, string> {
  return {
    "SHA256SUMS": release.archives.map(({ sha256, name }) => `${sha256}  ${name}\n`).join(""),
    "testimony.rb": homebrewFormula(release),
    "testimony.json": scoopManifest(release),
    "install.sh": INSTALLER.replace("@VERSION@", release.version).replace("@BASE_URL@", release.base),
  };
}
