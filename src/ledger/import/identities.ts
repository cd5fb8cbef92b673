// Gives each result of an import the key of its test. A test is known by its runner's id, wherever its report lies,
// until two modules of one run give that id. From then on the module is part of it.
import { moduleOf, qualifiedId, unqualifiedId } from "../../analysis/identity.ts";
import type { TestResult } from "../../model/run.ts";
import { insert, nextKey, type Sql, type Value } from "../storage/engine.ts";
import { bareIdOf, type KnownTest } from "../tests.ts";
import { clean, cleanId, shortHash } from "./clean.ts";

type Entry = Pick<KnownTest, "test" | "id" | "module" | "qualified">;

/** A result with its cleaned id, which is without the module. */
interface Named {
  result: TestResult;
  id: string;
  module: string;
}

export class Identities {
  /** Tests that have never needed a module, by id. */
  readonly #plain = new Map<string, number>();
  /** The others, by id and then by module. */
  readonly #qualified = new Map<string, Map<string, number>>();
  readonly #added: Record<string, Value>[] = [];
  readonly #modulesByReport = new Map<string | undefined, string>();
  #nextKey = 0;

  private constructor(private readonly sql: Sql, private readonly project: string) {}

  static async load(sql: Sql, project: string): Promise<Identities> {
    const identities = new Identities(sql, project);
    const rows = await sql.query<Entry>("SELECT test, id, module, qualified FROM tests WHERE project = ?", [project]);
    for (const row of rows) {
      if (row.qualified) identities.#modulesOf(bareIdOf(row)).set(row.module, row.test);
      else identities.#plain.set(row.id, row.test);
    }
    identities.#nextKey = await nextKey(sql, "tests", "test");
    return identities;
  }

  #modulesOf(id: string): Map<string, number> {
    const modules = this.#qualified.get(id) ?? new Map();
    this.#qualified.set(id, modules);
    return modules;
  }

  /** The test keeps its key and its hash, and so its history and every citation of it. */
  async #qualify(test: number, id: string, knownModule: string | undefined): Promise<void> {
    const [row] = await this.sql.query<Entry>("SELECT module FROM tests WHERE test = ?", [test]);
    const module = knownModule ?? row?.module ?? moduleOf(undefined);
    const values = [qualifiedId(module, id), module, test];
    await this.sql.query("UPDATE tests SET id = ?, module = ?, qualified = 1 WHERE test = ?", values);
    this.#plain.delete(id);
    this.#modulesOf(id).set(module, test);
  }

  #add({ result, id, module }: Named): number {
    const qualified = this.#qualified.has(id);
    const test = this.#nextKey++;
    if (qualified) this.#modulesOf(id).set(module, test);
    else this.#plain.set(id, test);
    this.#added.push({
      test,
      project: this.project,
      hash: shortHash(qualified ? `${module}\0${id}` : id),
      id: qualified ? qualifiedId(module, id) : id,
      name: clean(result.name),
      class_name: result.class_name === undefined ? null : clean(result.class_name),
      module,
      qualified: Number(qualified),
    });
    return test;
  }

  nameOf(result: TestResult): Named {
    const { report } = result;
    const bare = unqualifiedId(result);
    // An id that the ledger has was cleaned when it was stored.
    const id = this.#plain.has(bare) ? bare : cleanId(bare);
    if (result.module !== undefined) return { result, id, module: clean(result.module) };
    const module = this.#modulesByReport.get(report) ?? clean(moduleOf(report));
    this.#modulesByReport.set(report, module);
    return { result, id, module };
  }

  find({ id, module }: Named): number | undefined {
    return this.#plain.get(id) ?? this.#qualified.get(id)?.get(module);
  }

  /** `modulesInOtherShards` gives, by key, the module in which another shard of this run has a test. */
  async keysOf(results: TestResult[], modulesInOtherShards: Map<number, string>): Promise<number[]> {
    const named = results.map((result) => this.nameOf(result));
    for (const { result, id, module } of named) {
      const test = this.#plain.get(id);
      const elsewhere = test === undefined ? undefined : modulesInOtherShards.get(test);
      if (result.module === undefined && (elsewhere ?? module) === module) continue;
      if (test === undefined) this.#modulesOf(id);
      else await this.#qualify(test, id, elsewhere);
    }
    const taken = new Set<number>();
    const keys = named.map((name) => {
      let key = this.find(name);
      // Ids that differ in the run can meet here, as `Foo #2` and `api:Foo #2` do when both are in the module api.
      for (let repeat = 2; key !== undefined && taken.has(key); repeat++) {
        key = this.find({ ...name, id: `${name.id} (${repeat})` });
        if (key === undefined) name.id += ` (${repeat})`;
      }
      key ??= this.#add(name);
      taken.add(key);
      return key;
    });
    await insert(this.sql, "tests", this.#added.splice(0));
    return keys;
  }
}

/** The keys of those results, from a run that is not stored, whose tests the ledger knows. */
export async function knownKeysOf(sql: Sql, project: string, results: TestResult[]): Promise<Map<TestResult, number>> {
  const identities = await Identities.load(sql, project);
  const keys = new Map<TestResult, number>();
  for (const result of results) {
    const key = identities.find(identities.nameOf(result));
    if (key !== undefined) keys.set(result, key);
  }
  return keys;
}
