/** Style sheets and scripts: our own in notebooks/site/, and those of npm packages. */
import { readFileSync } from "node:fs";
import { projectPath } from "../base/paths.ts";

export function ownAsset(name: string): string {
  return readFileSync(projectPath("notebooks", "site", name), "utf8");
}

/** A file beside the one that a package's `specifier` resolves to. */
export function packageAsset(
  specifier: string,
  name: string,
  as: "utf8" | "base64" = "utf8",
): string {
  return readFileSync(new URL(name, import.meta.resolve(specifier)), as);
}

/** For formulas and listings, on the site and on slides. It refers to no other file. */
export function contentStyle(): string {
  const font = `data:font/woff2;base64,${packageAsset("temml", "Temml.woff2", "base64")}`;
  return packageAsset("temml", "Temml-Local.css").replace("url('Temml.woff2')", `url(${font})`) +
    ownAsset("content.css");
}
