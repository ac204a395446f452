import { notebookPath, projectPath, ROOT } from "../lib/base/paths.ts";
import { notebookNames, selectNotebooks } from "../lib/site/jupyter/names.ts";
import { requireTool, startJupyter } from "../lib/site/jupyter/tools.ts";
import { EXIT, integerFlag, main } from "./cli/mod.ts";

await main({
  name: "lab",
  summary: "Open the course in JupyterLab, with the Deno kernel ready.",
  positionals: { usage: "[NAME]", max: 1 },
  options: {
    port: {
      value: "N",
      help: "listen on this port of localhost (default: the first free from 8888)",
    },
    "no-browser": { help: "print the address and open no browser, as on a remote machine" },
  },
  notes:
    "NAME is the notebook to open first, such as v0_naive; the default is the introduction.\n" +
    "Jupyter keeps its settings in .tools/jupyter, not in your home. Ctrl-C stops it.",
}, async ({ flags, positionals }) => {
  const [first] = selectNotebooks(positionals);
  const port = integerFlag("--port", flags.port, { min: 1, max: 65535 });

  // JupyterLab hides the stored SVG pictures of a notebook until it is trusted.
  await requireTool("jupyter", ["trust", ...notebookNames().map(notebookPath)]);

  const styles = { static_custom_path: [projectPath("notebooks", "jupyter", "custom")] };
  const server = startJupyter({
    cwd: ROOT,
    stdin: "null",
    detached: true,
    args: [
      "lab",
      `--LabApp.default_url=/lab/tree/notebooks/${encodeURIComponent(first)}.ipynb`,
      "--MappingKernelManager.default_kernel_name=deno",
      "--custom-css",
      `--ServerApp.tornado_settings=${JSON.stringify(styles)}`,
      // Looking for language servers runs npm, which writes to the home folder.
      "--LanguageServerManager.autodetect=False",
      // Nothing here needs the network.
      "--LabApp.extension_manager=readonly",
      ...port ? [`--port=${port}`, "--ServerApp.port_retries=0"] : [],
      ...flags["no-browser"] ? ["--no-browser"] : [],
      ...Deno.uid() === 0 ? ["--allow-root"] : [],
    ],
  });
  // A second signal would cut the server's shutdown short and leave its kernels running, so it is
  // kept out of the terminal's process group and told exactly once.
  let stopping = false;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    Deno.addSignalListener(signal, () => {
      if (!stopping) server.kill("SIGTERM");
      stopping = true;
    });
  }
  return (await server.status).success ? EXIT.ok : EXIT.failed;
});
