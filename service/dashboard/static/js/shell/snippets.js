/** A request as code to copy. Where the service needs a key, the code reads it from the environment. */

const LINE_WIDTH = 80;
const PYTHON_CONSTANTS = new Map([
  [true, "True"],
  [false, "False"],
  [null, "None"],
]);

const jsonScalar = (value) => JSON.stringify(value);
const pythonScalar = (value) => PYTHON_CONSTANTS.get(value) ?? JSON.stringify(value);

/** Nested lists and objects, each on one line if it fits. */
function literal(value, scalar, indent = "") {
  if (value === null || typeof value !== "object") return scalar(value);
  const inner = `${indent}    `;
  const isList = Array.isArray(value);
  const [open, close] = isList ? "[]" : "{}";
  const items = Object.entries(value).map(
    ([key, item]) => (isList ? "" : `${scalar(key)}: `) + literal(item, scalar, inner),
  );
  const line = open + items.join(", ") + close;
  if (inner.length + line.length <= LINE_WIDTH && !line.includes("\n")) return line;
  return `${open}\n${inner}${items.join(`,\n${inner}`)}\n${indent}${close}`;
}

export function asCurl(url, request, needsKey) {
  // The shell expands nothing in a quoted here-document, and no line of JSON is a bare word.
  return [
    `curl '${url}' \\`,
    ...(needsKey ? ['  -H "Authorization: Bearer $SEPSET_API_KEY" \\'] : []),
    "  -H 'Content-Type: application/json' -H 'Prefer: wait=60' \\",
    "  --data-binary @- <<'JSON'",
    literal(request, jsonScalar),
    "JSON\n",
  ].join("\n");
}

export function asPython(root, kind, request, needsKey) {
  const authorization = needsKey
    ? ', "Authorization": "Bearer " + os.environ["SEPSET_API_KEY"]'
    : "";
  return `${needsKey ? "import os\n\n" : ""}import httpx

request = ${literal(request, pythonScalar)}

url = ${pythonScalar(root)}
headers = {"Prefer": "wait=30"${authorization}}
with httpx.Client(base_url=url, headers=headers, timeout=60) as client:
    job = client.post("v1/${kind}", json=request).json()
    while job["status"] in ("queued", "running"):
        job = client.get(f"v1/jobs/{job['id']}").json()
if job["status"] != "succeeded":
    raise SystemExit(job)
print(job["result"])
`;
}
