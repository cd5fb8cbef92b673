// The first commit after the base in which a test fails as it does now.
import { someOf } from "../../sources/reports/wording.ts";
import { isAlike } from "./sameness.ts";
import { type Sight, Unsteady } from "./subject.ts";
import type { Variations } from "./variations.ts";

export interface FirstBad {
  /** Null where HEAD does not have the failure, so that it comes from uncommitted changes, or where it is unknown. */
  commit: string | null;
  remark?: string;
}

/** Runs it twice, so that chance does not steer the search. A new test's file stays as the user has it. */
async function sightAt(variations: Variations, id: string): Promise<Sight> {
  const { subject, base, kept, hunks } = variations;
  const keptFiles = new Set(kept.map(({ file }) => file)).difference(new Set(hunks.map(({ file }) => file)));
  const commit = await base.repository.commit(id, subject.lab.sandbox.copy);
  const version = new Map([...commit.version].filter(([file]) => !keptFiles.has(file)));
  const code = { key: JSON.stringify([id, ...keptFiles]), version };
  const setup = variations.inCompany({ label: `at commit ${id.slice(0, 12)}`, code });
  const [sight, again] = [await subject.see(setup), await subject.see(setup, 1)];
  if (sight.outcome !== again.outcome) throw new Unsteady(setup);
  return sight;
}

export async function firstBadCommit(variations: Variations, onBase: Sight): Promise<FirstBad> {
  const { subject: { reference }, base: { repository, id: baseId } } = variations;
  const isLikeNow = ({ result }: Sight): boolean => Boolean(result && reference && isAlike(reference, result));
  // Later commits may have changed the values in a failure, which matter only if they set it apart from the base's.
  const isBad = (sight: Sight): boolean => sight.outcome === "fails" || (isLikeNow(sight) && !isLikeNow(onBase));
  const head = await repository.resolve("HEAD");
  if (!head || head === baseId || !isBad(await sightAt(variations, head))) return { commit: null };

  const fork = await repository.ask("merge-base", baseId, head);
  if (!fork) return { commit: null };
  if (fork !== baseId && isBad(await sightAt(variations, fork))) {
    return { commit: null, remark: `It already failed at ${fork.slice(0, 12)}, so the base has a fix that you lack.` };
  }
  let bad = head;
  const good = [`^${fork}`];
  const unusable = new Set<string>();
  for (;;) {
    const listing = await repository.ask("rev-list", "--bisect-all", bad, ...good, "--") ?? "";
    const earlier = (listing.match(/^[\da-f]+/gm) ?? []).filter((id) => id !== bad);
    const next = earlier.find((id) => !unusable.has(id));
    if (next === undefined) {
      const hidden = someOf(earlier.map((id) => id.slice(0, 12)));
      return {
        commit: bad,
        remark: hidden ? `It may date from ${hidden}, where the test breaks in another way.` : undefined,
      };
    }
    const sight = await sightAt(variations, next);
    if (isBad(sight)) bad = next;
    else if (sight.outcome === "other" && sight.account !== onBase.account) unusable.add(next);
    else good.push(`^${next}`);
  }
}
