/** Where the project is on the web, if it is: its repository and its site. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { InvalidArgumentError, ToolError } from "../base/errors.ts";
import { runTool } from "../base/tools.ts";
import { type Target, urlOf } from "./page/links.ts";

export interface Addresses {
  /** Such as https://github.com/owner/name. */
  repository?: string;
  /** It ends with a slash. */
  site?: string;
}

/** Without credentials, query or final slash. */
function bare({ protocol, host, pathname }: URL): string {
  return `${protocol}//${host}${pathname.replace(/\/+$/, "")}`;
}

/** The web address of a git remote. A path has none, and nor has an alias from ssh's settings. */
export function repositoryOf(remote: string): string | undefined {
  const scp = /^(?:[^/]*@)?([^/:@]+):(?!\/\/)\/?([^@]+)$/.exec(remote);
  const url = URL.parse(scp ? `ssh://${scp[1]}/${scp[2]}` : remote);
  // An @ in the path is the end of a password that has a slash in it.
  if (!url || url.pathname.length < 2 || url.pathname.includes("@")) return undefined;
  const isSsh = /^(ssh|git|git\+ssh|ssh\+git):$/.test(url.protocol) && url.hostname.includes(".");
  const host = url.hostname.replace(/^(alt)?ssh\.(?=(github|gitlab)\.com$)/, "");
  const web = isSsh ? URL.parse(`https://${host}${url.pathname}`) : url;
  return web && /^https?:$/.test(web.protocol) ? bare(web).replace(/\.git$/, "") : undefined;
}

async function gitRemote(root: string): Promise<string> {
  // An unpacked copy may lie inside some other repository.
  if (!existsSync(join(root, ".git"))) return "";
  const git = async (...args: string[]) =>
    (await runTool(["git", "-C", root, "remote", ...args], "install it")).stdout.trim();
  try {
    const names = (await git()).split("\n");
    return names[0] && await git("get-url", names.includes("origin") ? "origin" : names[0]);
  } catch (error) {
    if (error instanceof ToolError) return "";
    throw error;
  }
}

/** Messages do not repeat a setting, since it may hold a password. */
export async function findAddresses(root: string, settings: Addresses): Promise<Addresses> {
  const repository = repositoryOf(settings.repository || await gitRemote(root));
  if (settings.repository && settings.repository !== "none" && !repository) {
    throw new InvalidArgumentError(
      "the repository must be an address such as https://github.com/OWNER/NAME, or none",
    );
  }
  if (!settings.site) return { repository };
  const site = URL.parse(settings.site);
  if (site && /^https?:$/.test(site.protocol) && !site.pathname.includes("@")) {
    return { repository, site: `${bare(site)}/` };
  }
  throw new InvalidArgumentError("the site's address must start with https:// or http://");
}

/** A file or folder on the repository's default branch. Most hosts take GitHub's form. */
export function inRepository(repository: string, { path, anchor }: Target): string {
  const host = new URL(repository).hostname;
  const view = /^(bitbucket\.org|codeberg\.org)$/.test(host) ? "src" : "blob";
  // A notebook's headings have no anchors there.
  return `${repository}/${view}/HEAD/${
    urlOf({ path, anchor: /\.ipynb$/.test(path) ? "" : anchor })
  }`;
}

/** The site's address, or else the one that GitHub Pages would give it. */
export function likelySite({ site, repository = "" }: Addresses): string | undefined {
  const [, owner, name] = /^https:\/\/github\.com\/([^/]+)\/([^/]+)$/.exec(repository) ?? [];
  if (site || !owner) return site;
  const host = `${owner.toLowerCase()}.github.io`;
  return `https://${host}/${name.toLowerCase() === host ? "" : `${name}/`}`;
}
