// The hunks that are varied, and experiments on subsets of them.
import path from "node:path";
import { someOf } from "../../sources/reports/wording.ts";
import { relativeTo } from "../../system/files.ts";
import { type Hunk, linesOfHunk, versionWith } from "../scratch/hunks.ts";
import type { Base } from "./base.ts";
import { PRESENT, type Setup } from "./lab.ts";
import { ALONE, type Sight, type Subject } from "./subject.ts";

export function without(hunks: Hunk[], removed: Hunk[]): Hunk[] {
  const isRemoved = new Set(removed);
  return hunks.filter((hunk) => !isRemoved.has(hunk));
}

export class Variations {
  readonly hunks: Hunk[];
  readonly #numbers: Map<Hunk, number>;

  /** `company` is what runs before the test, and the hunks in `kept` are in every version. */
  constructor(readonly subject: Subject, readonly base: Base, readonly company: Setup, readonly kept: Hunk[] = []) {
    this.hunks = without(base.hunks, kept);
    this.#numbers = new Map(base.hunks.map((hunk, number) => [hunk, number]));
  }

  keeping(kept: Hunk[]): Variations {
    return new Variations(this.subject, this.base, this.company, kept);
  }

  fileOf({ file }: Hunk): string {
    return relativeTo(this.subject.lab.sandbox.project.root, path.join(this.base.repository.top, file));
  }

  placesOf(hunks: Hunk[]): string {
    return someOf(hunks.map((hunk) => `${this.fileOf(hunk)}:${linesOfHunk(hunk).start_line}`));
  }

  inCompany({ label, code }: Setup): Setup {
    return { ...this.company, code, label: this.company === ALONE ? label : `${label}, ${this.company.label}` };
  }

  setup(chosen: Hunk[]): Setup {
    const { base, hunks, kept } = this;
    const rest = without(hunks, chosen);
    const ground = kept.length > 0 ? "the base with your test" : "the base";
    const many = rest.length <= 3 ? `your tree without ${this.placesOf(rest)}` : "larger subsets of the hunks";
    const label = chosen.length === 0 ? ground : chosen.length <= 3 ? `${ground} + ${this.placesOf(chosen)}` : many;
    if (rest.length === 0) return this.inCompany({ label, code: PRESENT });
    const key = rest.map((hunk) => this.#numbers.get(hunk)).join();
    return this.inCompany({
      label,
      code: { key, version: versionWith(base.version, base.hunks, [...kept, ...chosen]) },
    });
  }

  see(chosen: Hunk[]): Promise<Sight> {
    return this.subject.see(this.setup(chosen));
  }

  fails = async (chosen: Hunk[]): Promise<boolean> => (await this.see(chosen)).outcome === "fails";
}
