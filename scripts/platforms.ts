/** A platform that is released, with each tool's own name for it. */
export interface Platform {
  os: "linux" | "macos" | "windows";
  cpu: "x64" | "arm64";
  deno: string;
  /** Bun's target, which is also the name of its package under @oven. */
  bun: string;
}

export const PLATFORMS: Platform[] = [
  { os: "linux", cpu: "x64", deno: "x86_64-unknown-linux-gnu", bun: "bun-linux-x64" },
  { os: "linux", cpu: "arm64", deno: "aarch64-unknown-linux-gnu", bun: "bun-linux-aarch64" },
  { os: "macos", cpu: "x64", deno: "x86_64-apple-darwin", bun: "bun-darwin-x64" },
  { os: "macos", cpu: "arm64", deno: "aarch64-apple-darwin", bun: "bun-darwin-aarch64" },
  { os: "windows", cpu: "x64", deno: "x86_64-pc-windows-msvc", bun: "bun-windows-x64" },
];

export const NPM_OS = { linux: "linux", macos: "darwin", windows: "win32" } as const;

export function binaryName(npmOs: string): string {
  return npmOs === "win32" ? "testimony.exe" : "testimony";
}
