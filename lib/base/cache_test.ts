import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { Sandbox } from "../../tests/fixtures/sandbox.ts";
import { cached, versionOf } from "./cache.ts";

function counter(folder) {
  let made = 0;
  return (name, key) => cached(name, key, () => Promise.resolve(++made), folder);
}

Deno.test("a value is made again only for another key, and replaces the old one", async () => {
  using box = new Sandbox();
  const get = counter(box.dir);
  const values = [];
  for (const [name, key] of ["a1", "a1", "b1", "a2", "a2", "b1"]) values.push(await get(name, key));
  assert.deepEqual(values, [1, 1, 2, 3, 3, 2]);
  assert.equal(readdirSync(box.dir).length, 2);
});

Deno.test("a failure is not kept, and a damaged or unwritable cache is only slower", async () => {
  using box = new Sandbox();
  await assert.rejects(cached("a", "1", () => Promise.reject(new Error("no")), box.dir), /no/);
  const get = counter(box.dir);
  assert.equal(await get("a", "1"), 1);
  const file = box.write("a.json", '{"key":"1","val');
  assert.equal(await get("a", "1"), 2);
  const blocked = counter(file);
  assert.deepEqual([await blocked("a", "1"), await blocked("a", "1")], [1, 2]);
});

Deno.test("a replaced program has another version", () => {
  using box = new Sandbox();
  assert.notEqual(versionOf(box.program("tool", "old")), versionOf(box.program("tool", "newer")));
});
