import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Sandbox } from "../../../tests/fixtures/sandbox.ts";
import { readSpreadsheet } from "./spreadsheet.ts";

Deno.test("a spreadsheet's code page is detected", () => {
  using box = new Sandbox();
  const text = "kernel,label\nthe first of the kernels,café\n";
  for (
    const bytes of [text, Buffer.from(text, "latin1"), Buffer.from(`\uFEFF${text}`, "utf16le")]
  ) {
    assert.equal(readSpreadsheet(box.write("raw.csv", bytes)), text);
  }
});
