import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { run, Sandbox } from "../../../tests/fixtures/sandbox.ts";
import {
  createTar,
  createZip,
  GEMM,
  inspectClass,
  inspectInput,
} from "../../../tests/workbench/grade_classes.ts";
import { Quota, unpackArchive } from "./archive.ts";

const WORK = { "hw/k.cu": GEMM };
const createQuota = () => new Quota({ mebibytes: 1, entries: 10 });

Deno.test("zip and tar archives are unpacked, also inside each other", async () => {
  const { rows } = await inspectClass({
    "ann.zip": await createZip({ "hw\\k.cu": GEMM }),
    "bo.tar": createTar(WORK),
    "cy.tar.gz": createTar({
      "in.zip": await createZip(WORK),
      "zeros.bin": new Uint8Array(2 ** 25),
    }, "--gzip"),
    "di.rar": await createZip(WORK),
  });
  assert.deepEqual(rows, {
    ann: "ann.zip/hw/k.cu",
    bo: "bo.tar/hw/k.cu",
    cy: "cy.tar.gz/in.zip/hw/k.cu",
    di: "di.rar/hw/k.cu",
  });
});

Deno.test("an archive that cannot be unpacked gets a row with the cause", async () => {
  let nested = await createZip(WORK);
  for (let depth = 0; depth < 3; depth++) nested = await createZip({ "in.zip": nested });
  const altered = Buffer.from(await createZip(WORK, { level: 0 }));
  altered.write("x", altered.indexOf("__global__"));
  const cases = {
    "a.zip": [(await createZip(WORK)).subarray(0, 60), /^a\.zip cannot be unpacked: it is corrupt/],
    "b.zip": [await createZip(WORK, { password: "x", zipCrypto: true }), /encrypted/],
    "c.zip": [nested, /nested in 3 other archives/],
    "d.zip": [altered, /corrupt/],
    "e.tgz": [createTar(WORK, "--gzip").subarray(0, 99), /corrupt/],
    "f.rar": ["Rar!\x1a\x07\0", /its format is RAR; expected zip, tar or tar\.gz/],
    "g.zip": ["", /it is empty/],
  };
  const contents = Object.entries(cases).map(([name, [content]]) => [name, content]);
  const { rows } = await inspectClass(Object.fromEntries(contents));
  for (const [name, [, expected]] of Object.entries(cases)) assert.match(rows[name[0]], expected);

  using box = new Sandbox();
  await assert.rejects(inspectInput(box.write("class.zip", "text")), /cannot unpack .*corrupt/);
  await assert.rejects(inspectInput(box.write("k.cu", GEMM)), /is a file; name a directory/);
});

Deno.test("no entry is written outside the directory, and no link is made", async () => {
  using box = new Sandbox();
  const names = ["../up.cu", "a/../../deep.cu", "/absolute.cu", `${"n".repeat(300)}.cu`];
  box.write("in/paths.zip", await createZip(Object.fromEntries(names.map((name) => [name, ""]))));
  box.write("in/link.zip", await createZip({ link: box.dir }, { unixMode: 0o120777 }));
  symlinkSync(box.dir, box.path("in/link"));
  run(["tar", "-cf", "link.tar", "link"], { cwd: box.path("in") });
  for (const name of ["paths.zip", "link.zip", "link.tar"]) {
    const problem = await unpackArchive(box.path("in", name), box.path("out/x"), createQuota());
    assert.equal(problem, undefined);
  }
  assert.deepEqual(
    readdirSync(box.path("out"), { recursive: true }).sort(),
    ["x", "x/a", "x/a/deep.cu", "x/absolute.cu", "x/up.cu"],
  );
});

Deno.test("an archive over a limit leaves nothing, and large data in a zip does not count", async () => {
  using box = new Sandbox();
  const unpackBytes = (bytes) =>
    unpackArchive(box.write("archive.zip", bytes), box.path("out"), createQuota());
  const large = " ".repeat(2 ** 21);
  const many = Object.fromEntries(Array.from({ length: 11 }, (_, index) => [`${index}.cu`, ""]));
  assert.match(await unpackBytes(await createZip({ "k.cu": large })), /limit of 1 MiB/);
  assert.match(await unpackBytes(await createZip(many)), /limit of 10 entries/);
  assert.equal(existsSync(box.path("out")), false);
  assert.equal(await unpackBytes(await createZip({ "matrix.bin": large })), undefined);
});
