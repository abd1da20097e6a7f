// Bundles the page into the Python package, with the licences of the libraries that it takes in.

import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const OUT = "../teamlore_api/page";

async function notice(folder) {
  const { name, version, license } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
  const file = (await readdir(folder)).find((each) => /^licen[cs]e/i.test(each));
  const text = file ? await readFile(`${folder}/${file}`, "utf8") : "";
  return `${name} ${version} (${license})\n\n${text}`;
}

const { metafile, outputFiles } = await build({
  entryPoints: { app: "src/main.tsx" },
  outdir: OUT,
  bundle: true,
  splitting: true,
  format: "esm",
  minify: true,
  target: "es2022",
  legalComments: "none",
  metafile: true,
  write: false,
});
const libraries = new Set(
  Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  ),
);
// cytoscape-dagre has these built in. They are installed for their notices alone.
libraries.add("node_modules/@dagrejs/dagre").add("node_modules/@dagrejs/graphlib");
const notices = await Promise.all([...libraries].sort().map(notice));

await rm(OUT, { recursive: true, force: true });
await cp("public", OUT, { recursive: true });
await Promise.all(outputFiles.map((file) => writeFile(file.path, file.contents)));
await writeFile(`${OUT}/licences.txt`, notices.join("\n\n"));
