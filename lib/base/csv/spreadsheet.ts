/** Reads a CSV file that a spreadsheet may have saved in the system's code page. */
import { isUtf8 } from "node:buffer";
import { detect } from "chardet";
import { InvalidArgumentError } from "../errors.ts";
import { decode, readBytes } from "../files.ts";

export function readSpreadsheet(path: string): string {
  const bytes = readBytes(path);
  if (isUtf8(bytes)) return decode(bytes);
  try {
    return new TextDecoder(detect(bytes) ?? undefined).decode(bytes);
  } catch {
    throw new InvalidArgumentError(`${path} is not text in a common encoding; save it as UTF-8`);
  }
}
