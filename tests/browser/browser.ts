/** Chromium with no network, and a folder served to it from this machine. */
import { existsSync, readFileSync, statSync } from "node:fs";
import { delimiter, extname, join } from "node:path";
import process from "node:process";
import { type Browser, chromium, type Page } from "playwright-core";
import { projectPath } from "../../lib/base/paths.ts";
import { EXPORT_DIR } from "../runner/commands.ts";

/** The first needs half the time of the others. */
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];

/** The program that SGEMM_BROWSER names, or else the first browser on PATH. */
export const BROWSER: string | undefined = process.env.SGEMM_BROWSER ||
  NAMES.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, name)))
    .find(existsSync);

export const PROJECTOR = { width: 1280, height: 720 };
export const PHONE = { width: 390, height: 664 };

/** It can look up no name, so it reaches only the servers that the tests start. */
export function launch(): Promise<Browser> {
  return chromium.launch({
    executablePath: BROWSER,
    args: [
      ...["--disable-gpu", "--disable-quic", "--disable-sync", "--no-proxy-server"],
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

export interface Tab extends AsyncDisposable {
  page: Page;
  /** Each request that left `home` or failed, and each error that a script threw. */
  faults: string[];
}

/** A tab that should load only what is under the URL `home`. */
export async function openTab(browser: Browser, home: string, viewport = PROJECTOR): Promise<Tab> {
  const context = await browser.newContext({ viewport });
  const faults: string[] = [];
  context.on("request", (request) => {
    if (!request.url().startsWith(home)) faults.push(`asked for ${request.url()}`);
  });
  context.on("response", (response) => {
    if (response.status() >= 400) faults.push(`found no ${response.url()}`);
  });
  context.on("weberror", (thrown) => faults.push(`threw ${thrown.error().message}`));
  return { page: await context.newPage(), faults, [Symbol.asyncDispose]: () => context.close() };
}

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

/** As on GitHub Pages, the folder is not at the server's root. */
const PREFIX = "/project/";

/** `home` is the folder's URL. `instead` has the content of any files that are to differ. */
export function serve(
  dir: string,
  instead: Record<string, string> = {},
): AsyncDisposable & { home: string } {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const path = decodeURIComponent(new URL(url).pathname);
    const file = join(dir, path.slice(PREFIX.length));
    if (!path.startsWith(PREFIX) || !statSync(file, { throwIfNoEntry: false })?.isFile()) {
      return new Response(null, { status: 404 });
    }
    const headers = {
      "content-type": TYPES[extname(file)] ?? "application/octet-stream",
      "cache-control": "max-age=3600",
    };
    const content = instead[path.slice(PREFIX.length)] ?? new Uint8Array(readFileSync(file));
    return new Response(content, { headers });
  });
  return {
    home: `http://127.0.0.1:${server.addr.port}${PREFIX}`,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

/** What the step `site` has exported. */
export function exported(folder: "posts" | "slides" | "site"): string {
  const dir = projectPath(EXPORT_DIR, folder);
  if (!existsSync(dir)) throw new Error(`there is no ${dir}; run \`deno task test site\``);
  return dir;
}

/** A test with a browser of its own. It is skipped where there is none. */
export function browserTest(name: string, body: (browser: Browser) => Promise<void>): void {
  // Playwright leaves timers and signal handlers behind.
  const options = { ignore: !BROWSER, sanitizeOps: false, sanitizeResources: false };
  Deno.test(name, options, async () => {
    const browser = await launch();
    await body(browser).finally(() => browser.close());
  });
}
