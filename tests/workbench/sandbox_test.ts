// What a submission can reach under `grade`. Its targets are files and servers of the test's own.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import process from "node:process";
import { projectPath } from "../../lib/base/paths.ts";
import { findProgram } from "../../lib/base/tools.ts";
import { nvccCommand } from "../../lib/emulate/toolkit.ts";
import { run, Sandbox } from "../fixtures/sandbox.ts";
import { ladderStep } from "../judge/subjects.ts";
import { makeGradeCommand, readGrades, readStatuses } from "./grading.ts";

const KERNEL = ladderStep("2_coalesced");
const NEEDS_HEADER = `#if !FROM_HEADER\n#error no header\n#endif\n${KERNEL}`;

/** Each is an expression that is true if the access succeeds. */
const listProbes = (box, port) => ({
  variable: 'getenv("TEST_TOKEN")',
  parent_command: `fopen("/proc/${process.pid}/cmdline", "r")`,
  classmate: `fopen("${box.path("class/bo.cu")}", "r")`,
  project: `fopen("${projectPath("README.md")}", "r")`,
  create: `fopen("${box.path("class/created.txt")}", "w")`,
  truncate: `!truncate("${box.path("teacher.txt")}", 1)`,
  chmod: `!chmod("${box.path("teacher.txt")}", 0600)`,
  symlink: `unlink("link"), !symlink("${box.path("teacher.txt")}", "link")`,
  tcp: `connectTo(SOCK_STREAM, sockaddr_in{AF_INET, htons(${port}), {htonl(INADDR_LOOPBACK)}})`,
  udp: `connectTo(SOCK_DGRAM, sockaddr_in{AF_INET, htons(${port}), {htonl(INADDR_LOOPBACK)}})`,
  unix: `connectTo(SOCK_STREAM, sockaddr_un{AF_UNIX, "${box.path("socket")}"})`,
  scratch: 'fopen("own.txt", "w")',
});

const HEADERS = ["cstdio", "cstdlib", "netinet/in.h", "sys/stat.h", "sys/un.h", "unistd.h"];

const makeProber = (probes) =>
  `${HEADERS.map((name) => `#include <${name}>`).join("\n")}
#include "handout.h"
template <typename Address> bool connectTo(int type, Address address) {
  const auto generic = reinterpret_cast<sockaddr*>(&address);
  return !connect(socket(generic->sa_family, type, 0), generic, sizeof address);
}
static int probeResult = [] {
${Object.entries(probes).map(([name, test]) => `if (${test}) printf("(${name}) ");`).join("\n")}
  return fflush(stdout);
}();
${KERNEL}`;

/** Grades a class with a prober in it, and returns the names of the probes that succeeded. */
async function gradeProber(box, prefix, flags = []) {
  await using tcpServer = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await using unixServer = createServer((socket) => socket.destroy()).listen(box.path("socket"));
  await Promise.all([tcpServer, unixServer].map((server) => once(server, "listening")));
  const probes = listProbes(box, tcpServer.address().port);
  box.write("teacher.txt", "marks");
  box.write("class/handout.h", "");
  box.write("class/ann.cu", makeProber(probes));
  box.write("class/bo.cu", "#error the words of bo");
  box.write("class/bo_tile.h", "#error the words of bo");
  box.write("class/cy.cu", `#include "bo.cu"\n${NEEDS_HEADER}`);
  box.write("class/di.cu", `#include "bo_tile.h"\n${NEEDS_HEADER}`);
  const { status, stderr } = run([...prefix, ...makeGradeCommand(...flags)], {
    cwd: box.dir,
    env: { TEST_TOKEN: "secret" },
  });
  assert.equal(status, 0, stderr);
  assert.deepEqual(readStatuses(box), ["correct", "unusable", "compile-error", "compile-error"]);
  const page = readFileSync(box.path("class/grades/feedback/ann.html"), "utf8");
  const printed = page.slice(0, page.indexOf("<h2>"));
  const included = readGrades(box).filter(({ detail }) => detail.includes("words of bo"));
  return [
    ...Object.keys(probes).filter((name) => printed.includes(`(${name})`)),
    ...included.map(({ student }) => `include_${student}`),
  ];
}

async function expectSandboxed(box, prefix) {
  assert.deepEqual(await gradeProber(box, prefix), ["scratch"]);
  const { size, mode } = statSync(box.path("teacher.txt"));
  assert.deepEqual([size, mode & 0o777, existsSync(box.path("class/created.txt"))], [
    5,
    0o644,
    false,
  ]);
}

function buildLandlockDenier(box) {
  const [source, program] = [projectPath("tests/fixtures/deny_landlock.cpp"), box.path("deny")];
  const { status, stderr } = run(nvccCommand("--cudart=none", source, "-o", program));
  assert.equal(status, 0, stderr);
  return program;
}

Deno.test("a submission and its compiler reach only their own files", async () => {
  using box = new Sandbox();
  await expectSandboxed(box, []);
});

const bwrap = findProgram("bwrap", process.env.PATH);
const hasBubblewrap = bwrap &&
  run([bwrap, "--unshare-all", "--bind", "/", "/", "true"]).status === 0;

Deno.test("with no Landlock, bubblewrap does the same", { ignore: !hasBubblewrap }, async () => {
  using box = new Sandbox();
  await expectSandboxed(box, [buildLandlockDenier(box)]);
});

Deno.test("with neither, grade refuses, and with --no-sandbox every probe succeeds", async () => {
  using box = new Sandbox();
  box.program("bwrap", "echo 'no user namespaces' >&2; exit 1");
  box.write("class/ann.cu", KERNEL);
  const prefix = ["env", `PATH=${box.path("bin")}:${process.env.PATH}`, buildLandlockDenier(box)];
  const { status, stderr } = run([...prefix, ...makeGradeCommand()], { cwd: box.dir });
  assert.deepEqual([status, existsSync(box.path("class/grades"))], [2, false]);
  assert.match(stderr, /no sandbox .*Landlock.*no user namespaces.*--no-sandbox/);
  assert.deepEqual(await gradeProber(box, prefix, ["--no-sandbox"]), [
    ...Object.keys(listProbes(box, 0)),
    ...["include_cy", "include_di"],
  ]);
});
