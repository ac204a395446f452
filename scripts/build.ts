import { buildEmulator } from "../lib/emulate/emulator.ts";
import { buildSupervisor } from "../lib/emulate/supervisor.ts";
import { build } from "../lib/native/build.ts";
import { sayBuilding } from "./cli/kernel_file.ts";
import { integerFlag, listFlag, main } from "./cli/mod.ts";

await main({
  name: "build",
  summary:
    "Build libsgemm.so and the CPU emulator. Other tasks do this when one is missing or stale.",
  options: {
    arch: {
      value: "sm_86,…",
      help: "Architectures to build for. Default: those of the last build, else the GPU present, " +
        "else sm_90.",
    },
    clean: { help: "Compile everything again." },
    jobs: { value: "N", help: "Compilers to run at once. Default: one per core." },
  },
}, async ({ flags }) => {
  const library = build({
    architectures: listFlag("--arch", flags.arch),
    clean: flags.clean,
    jobs: integerFlag("--jobs", flags.jobs, { min: 1 }),
    verbose: true,
  });
  buildSupervisor();
  await buildEmulator(sayBuilding);
  console.log(`${library} is up to date.`);
});
