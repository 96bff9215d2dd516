// Puts the page and the npm package together: assemble.mjs BINDINGS OUT

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";

const [bindings, out] = process.argv.slice(2).map((path) => resolve(path));
/** @type {(name: string) => URL} */
const own = (name) => new URL(name, import.meta.url);
/** @type {(path: string | URL) => string} */
const text = (path) => readFileSync(path, "utf8");

const folder = `${bindings}/package`;
rmSync(folder, { recursive: true, force: true });
cpSync(own("package"), folder, { recursive: true });
cpSync(own("../LICENSE"), `${folder}/LICENSE`);
for (const name of ["engine.js", "engine_bg.wasm"]) cpSync(`${bindings}/module/${name}`, `${folder}/${name}`);
mkdirSync(out, { recursive: true });
execFileSync("npm", ["pack", "--silent", "--pack-destination", out], { cwd: folder });

const engine = await import(pathToFileURL(`${folder}/engine.js`).href);
engine.initSync({ module: readFileSync(`${folder}/engine_bg.wasm`) });
/** @type {Record<string, string>} */
const parts = {
  ...JSON.parse(engine.editorParts()),
  engine: gzipSync(readFileSync(`${bindings}/script/engine_bg.wasm`), { level: 9 }).toString("base64"),
  worker: text(`${bindings}/script/engine.js`) + text(own("app/worker.js")),
  app: ["engine", "keeping", "app"].map((name) => text(own(`app/${name}.js`))).join("\n"),
};
writeFileSync(`${out}/whospoke.html`, text(own("app/index.html")).replace(/%%(\w+)%%/g, (_, name) => parts[name]));
