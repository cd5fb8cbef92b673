// Gives each result of an import the key of its test. A test is known by its runner's id, wherever its report lies,
// until two modules of one run give that id. From then on the module is part of it.
import { moduleOf, qualifiedId, unqualifiedId } from "../../analysis/identity.ts";
import type { TestResult } from "../../model/run.ts";
import { insert, nextKey, type Sql, type Value } from "../storage/engine.ts";
import { bareIdOf, type KnownTest } from "../tests.ts";
import { clean, cleanId, shortHash } from "./clean.ts";

/** A result with its cleaned id, which is without the module. */
interface Named {
  result: TestResult;
  id: string;
  module: string;
  /** Its key, if the ledger had this id without a module. */
  plain?: number;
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
    const ofProject = "FROM tests WHERE project = ? AND qualified = ?";
    for (const { test, id } of await sql.query<KnownTest>(`SELECT test, id ${ofProject}`, [project, 0])) {
      identities.#plain.set(id, test);
    }
    for (const known of await sql.query<KnownTest>(`SELECT * ${ofProject}`, [project, 1])) {
      identities.#modulesOf(bareIdOf(known)).set(known.module, known.test);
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
    const [row] = await this.sql.query<KnownTest>("SELECT module FROM tests WHERE test = ?", [test]);
    const module = knownModule ?? row?.module ?? moduleOf(undefined);
    const values = [qualifiedId(module, id), module, test];
    await this.sql.query("UPDATE tests SET id = ?, module = ?, qualified = 1 WHERE test = ?", values);
    this.#modulesOf(id).set(module, test);
  }

  #add({ result, id, module }: Named): number {
    const qualified = this.#qualified.has(id);
    const test = this.#nextKey++;
    if (qualified) this.#modulesOf(id).set(module, test);
    const cleanPart = (text: string): string => id.includes(text) ? text : clean(text);
    this.#added.push({
      test,
      project: this.project,
      hash: shortHash(qualified ? `${module}\0${id}` : id),
      id: qualified ? qualifiedId(module, id) : id,
      name: cleanPart(result.name),
      class_name: result.class_name === undefined ? null : cleanPart(result.class_name),
      module,
      qualified: Number(qualified),
    });
    return test;
  }

  #moduleOf({ module, report }: TestResult): string {
    if (module !== undefined) return clean(module);
    let found = this.#modulesByReport.get(report);
    if (found === undefined) this.#modulesByReport.set(report, found = clean(moduleOf(report)));
    return found;
  }

  nameOf(result: TestResult): Named {
    const bare = unqualifiedId(result);
    const plain = this.#plain.get(bare);
    // An id that the ledger has was cleaned when it was stored.
    const id = plain === undefined ? cleanId(bare) : bare;
    return { result, id, module: this.#moduleOf(result), plain: id === bare ? plain : this.#plain.get(id) };
  }

  find({ id, module, plain }: Named): number | undefined {
    const modules = this.#qualified.get(id);
    return modules ? modules.get(module) : plain;
  }

  /** Ids that differ in the run can meet here, as `Foo #2` and `api:Foo #2` do when both are in the module api. */
  #qualifiedKey(name: Named, taken: Set<number>): number {
    for (let repeat = 1;; repeat++) {
      const id = repeat === 1 ? name.id : `${name.id} (${repeat})`;
      const key = this.#modulesOf(id).get(name.module) ?? this.#add({ ...name, id });
      if (taken.has(key)) continue;
      taken.add(key);
      return key;
    }
  }

  /** `modulesInOtherShards` gives, by key, the module in which another shard of this run has a test. */
  async keysOf(results: TestResult[], modulesInOtherShards: Map<number, string>): Promise<number[]> {
    const named = results.map((result) => this.nameOf(result));
    for (const { result, id, module, plain } of named) {
      const elsewhere = plain === undefined ? undefined : modulesInOtherShards.get(plain);
      if ((result.module === undefined && (elsewhere ?? module) === module) || this.#qualified.has(id)) continue;
      if (plain === undefined) this.#modulesOf(id);
      else await this.#qualify(plain, id, elsewhere);
    }
    const taken = new Set<number>();
    const keys = named.map((name) => {
      return this.#qualified.has(name.id) ? this.#qualifiedKey(name, taken) : name.plain ?? this.#add(name);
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
