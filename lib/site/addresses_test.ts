import assert from "node:assert/strict";
import { run, Sandbox } from "../../tests/fixtures/sandbox.ts";
import { findAddresses, inRepository, likelySite, repositoryOf } from "./addresses.ts";

const WEB = "https://github.com/owner/name";

Deno.test("every form of a remote gives its web address, without credentials", () => {
  for (
    const remote of [
      `${WEB}/`,
      `${WEB}.git`,
      "git@github.com:owner/name.git",
      "ssh://git@ssh.github.com:443/owner/name.git",
      "https://user:secret@github.com/owner/name.git?token=secret",
    ]
  ) assert.equal(repositoryOf(remote), WEB, remote);
});

Deno.test("a path, an alias and a garbled remote have no address", () => {
  for (
    const remote of [
      ...["", "/srv/name.git", "../name", "file:///srv/name", "work:owner/name"],
      "https://user:1/secret@example.com/name",
    ]
  ) assert.equal(repositoryOf(remote), undefined, remote);
});

Deno.test("a setting comes before git's remote, which a copy inside a clone does not take", async () => {
  using box = new Sandbox();
  const found = async (repository, dir = box.dir) =>
    (await findAddresses(dir, { repository })).repository;
  run(["git", "init", box.dir]);
  assert.equal(await found(), undefined);
  run(["git", "-C", box.dir, "remote", "add", "fork", "https://example.com/fork"]);
  assert.equal(await found(), "https://example.com/fork");
  run(["git", "-C", box.dir, "remote", "add", "origin", `${WEB}.git`]);
  assert.equal(await found(), WEB);
  assert.equal(await found("https://example.com/mine"), "https://example.com/mine");
  assert.equal(await found("none"), undefined);
  box.write("copy/README.md", "");
  assert.equal(await found(undefined, box.path("copy")), undefined);
});

Deno.test("a setting that is no address is refused", async () => {
  await assert.rejects(findAddresses(".", { repository: "owner/name" }), /must be an address/);
  await assert.rejects(findAddresses(".", { repository: "none", site: "example.com" }), /https:/);
});

Deno.test("a file's lines and the site follow from the repository", () => {
  const target = { path: "kernels/a b.cu", anchor: "L3-L9" };
  assert.equal(inRepository(WEB, target), `${WEB}/blob/HEAD/kernels/a%20b.cu#L3-L9`);
  assert.equal(likelySite({ repository: WEB }), "https://owner.github.io/name/");
  assert.equal(likelySite({ repository: "https://example.com/owner/name" }), undefined);
});
