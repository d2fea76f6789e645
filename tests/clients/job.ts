// One job through the generated types. It compiles only if the request and result are typed.
import createClient from "openapi-fetch";
import type { paths } from "./api.js";

const client = createClient<paths>({ baseUrl: process.argv[2] });
const { data, error } = await client.POST("/v1/discover", {
  params: { header: { prefer: "wait=30" } },
  body: {
    input: {
      type: "correlation",
      variables: ["A", "B", "C"],
      matrix: [[1, 0, 0.5], [0, 1, 0.5], [0.5, 0.5, 1]],
      n: 500,
    },
    method: { name: "pc", alpha: 0.01 },
  },
});
if (error) throw new Error(error.detail);
const arrows = data.result?.graph.edges.map((edge) => `${edge.source} -> ${edge.target}`);
if (arrows?.sort().join() !== "A -> C,B -> C") throw new Error(`wrong graph: ${arrows}`);
console.log("TypeScript client:", arrows);
