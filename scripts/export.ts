import { join, relative, resolve } from "node:path";
import { InvalidArgumentError, SgemmError } from "../lib/base/errors.ts";
import { oneOf } from "../lib/base/names.ts";
import { ROOT } from "../lib/base/paths.ts";
import { scratchDir } from "../lib/base/scratch.ts";
import { checkReport, writeReport } from "../lib/present/report/mod.ts";
import { loadPublished } from "../lib/results/mod.ts";
import { findAddresses } from "../lib/site/addresses.ts";
import { installExport } from "../lib/site/export_directories.ts";
import { notebookNames } from "../lib/site/jupyter/names.ts";
import { writePosts } from "../lib/site/posts.ts";
import { readProject } from "../lib/site/project.ts";
import { writeDecks } from "../lib/site/slides/decks.ts";
import { buildSite } from "../lib/site/web/site.ts";
import { exitOnInterrupt, pauseForInterrupt } from "./cli/interrupt.ts";
import { EXIT, listFlag, main } from "./cli/mod.ts";

const FOLDERS = ["posts", "slides", "site"] as const;
const PARTS = ["readme", ...FOLDERS] as const;

await main({
  name: "export",
  summary: "Regenerate the README's figures, and write the course as posts, slides and a site.",
  options: {
    out: { value: "DIR", help: "where posts/, slides/ and site/ go (default: the project's root)" },
    only: { value: "a,b", help: `just these of: ${PARTS.join(", ")}` },
    repository: {
      value: "URL",
      help: "the repository to link to, or none (default: SGEMM_REPOSITORY, else git's remote)",
    },
    "site-url": { value: "URL", help: "where the site will be (default: SGEMM_SITE_URL)" },
    check: { help: "write nothing; fail if the README or docs disagree with results/" },
  },
  notes: "The notebooks' stored outputs are used; none is executed.\n" +
    "Exit codes: 0 done, 1 a disagreement or a broken link, 2 bad input.",
}, async ({ flags }) => {
  if (flags.check) {
    if (flags.out || flags.only || flags.repository || flags["site-url"]) {
      throw new InvalidArgumentError("--check takes no other option");
    }
    const problems = await checkReport();
    console.log(problems.join("\n") || "The README and the docs agree with results/.");
    return problems.length ? EXIT.failed : EXIT.ok;
  }
  const parts = listFlag("--only", flags.only)?.map((part) => oneOf("part", part, PARTS)) ?? PARTS;
  const folders = FOLDERS.filter((folder) => parts.includes(folder));
  const out = resolve(flags.out ?? ROOT);
  const addresses = await findAddresses(ROOT, {
    repository: flags.repository ?? Deno.env.get("SGEMM_REPOSITORY"),
    site: flags["site-url"] ?? Deno.env.get("SGEMM_SITE_URL"),
  });

  exitOnInterrupt();
  if (parts.includes("readme")) {
    await writeReport();
    console.log("Regenerated the README's and the docs' figures from results/.");
  }

  if (folders.length === 0) return;
  using scratch = scratchDir();
  const edition = { ...readProject(ROOT, notebookNames()), ...addresses };
  if (edition.deadLinks.length) {
    const lines = edition.deadLinks.join("\n");
    if (parts.includes("site")) throw new SgemmError(`the site would have dead links:\n${lines}`);
    console.error(`warning: these dead links are left as plain text:\n${lines}`);
  }
  const write = {
    posts: (dir: string) => writePosts(edition, dir, loadPublished().at(0)?.date.slice(0, 10)),
    slides: (dir: string) => writeDecks(edition, dir),
    site: (dir: string) => buildSite(edition, dir),
  };
  for (const folder of folders) {
    await write[folder](join(scratch.path, folder));
    await pauseForInterrupt();
  }
  await installExport(
    folders.map((name) => ({ directory: join(out, name), source: join(scratch.path, name) })),
  );
  for (const folder of folders) console.log(`Wrote ${relative(".", join(out, folder))}/`);
  if (parts.includes("posts") && !addresses.repository && !addresses.site) {
    console.log(
      "The project has no address, so posts name other lessons without linking to them. " +
        "Give one with --repository or --site-url.",
    );
  }
});
