// It compiles only if every part of every job is typed. It then runs every case.
import { readFileSync } from "node:fs";
import createClient from "openapi-fetch";
import type { components, paths } from "./api.js";

type Job = paths["/v1/jobs/{job_id}"]["get"]["responses"][200]["content"]["application/json"];
type Route = `/v1/${Job["kind"]}`;
type Body = paths[Route]["post"]["requestBody"]["content"]["application/json"];

/** The paths to the parts of T that are `any` or `unknown`. */
type Untyped<T, Path extends string = "job"> = unknown extends T
  ? Path
  : T extends readonly (infer Item)[]
    ? Untyped<Item, `${Path}[]`>
    : T extends object
      ? { [Name in keyof T & string]: Untyped<T[Name], `${Path}.${Name}`> }[keyof T & string]
      : never;
type None<T extends never> = T;
export type EveryJobIsTyped = None<Untyped<Job>>;
// @ts-expect-error This shows that the check can fail.
export type AnUnknownIsFound = None<Untyped<{ result: { edges: unknown[] } | null }>>;

/** A method's name tells its options, and a result's are numbers, never "auto". */
function setting(method: components["schemas"]["Discovery"]["method"]): number {
  return "penalty" in method ? method.penalty : method.alpha;
}

const client = createClient<paths>({ baseUrl: process.argv[2] });
const cases: [Job["kind"], Body][] = JSON.parse(readFileSync("cases.json", "utf8"));
for (const [kind, body] of cases) {
  const route: Route = `/v1/${kind}`;
  const params = { header: { prefer: "wait=60" } };
  const { data: job, error } = await client.POST(route, { params, body });
  if (error) throw new Error(error.detail);
  if (job.kind !== kind || !job.result) throw new Error(JSON.stringify(job));
  if (job.kind === "discover") {
    const isRight = job.result.graph.edges.length > 0 && setting(job.result.method) > 0;
    if (!isRight) throw new Error(JSON.stringify(job));
  }
}
console.log(`TypeScript client: ${cases.length} jobs, all typed`);
