// The first commit after the base in which a test fails as it does now.
import type { Base } from "./base.ts";
import type { Setup } from "./lab.ts";
import { isAlike } from "./sameness.ts";
import { type Sight, type Subject, Unsteady } from "./subject.ts";

export interface CommitSearch {
  /** Files that stay as the user has them. */
  kept: string[];
  onBase: Sight;
}

/** Null where HEAD does not have the failure, so that it comes from uncommitted changes. */
export async function firstBadCommit(
  subject: Subject,
  base: Base,
  { kept, onBase }: CommitSearch,
): Promise<string | null> {
  const { repository } = base;
  let bad = await repository.resolve("HEAD");
  if (!bad || bad === base.id) return null;
  const setupOf = async (id: string): Promise<Setup> => {
    const { version } = await repository.commit(id, subject.lab.sandbox.copy);
    const code = {
      key: JSON.stringify([id, kept]),
      version: new Map([...version].filter(([file]) => !kept.includes(file))),
    };
    return { label: `at commit ${id.slice(0, 12)}`, code };
  };
  const isLikeNow = ({ result }: Sight): boolean =>
    Boolean(result && subject.reference && isAlike(subject.reference, result));
  // Later commits may have changed the values in a failure, which matter only if they set it apart from the base's.
  const isBad = (sight: Sight): boolean => sight.outcome === "fails" || (isLikeNow(sight) && !isLikeNow(onBase));
  const judge = async (id: string): Promise<Sight> => {
    const setup = await setupOf(id);
    const [sight, again] = [await subject.see(setup), await subject.see(setup, 1)];
    if (sight.outcome !== again.outcome) throw new Unsteady(setup);
    return sight;
  };
  if (!isBad(await judge(bad))) return null;

  const good = [base.id];
  const unusable = new Set<string>();
  for (;;) {
    const listing: string | null = await repository.ask(
      "rev-list",
      "--bisect-all",
      bad,
      ...good.map((id) => `^${id}`),
      "--",
    );
    const candidates: string[] = listing?.split("\n").map((line) => line.split(" ")[0] ?? "") ?? [];
    const next: string | undefined = candidates.find((id) => id && id !== bad && !unusable.has(id));
    if (next === undefined) return bad;
    const sight = await judge(next);
    if (isBad(sight)) bad = next;
    else if (sight.outcome === "other" && sight.account !== onBase.account) unusable.add(next);
    else good.push(next);
  }
}
