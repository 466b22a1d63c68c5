// Bundles the page's libraries into ../static/vendor, with their licences. Run it after changing a version:
//   npm install && npm run build
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const vendor = `${here}../static/vendor`;

const bundles = {
  preact: `
    import { h } from "preact";
    import htm from "htm";
    export { createContext, render } from "preact";
    export { useCallback, useContext, useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
    export const html = htm.bind(h);`,
  editor: `
    export { EditorView, keymap, placeholder } from "@codemirror/view";
    export { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
    export { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
    export { PostgreSQL } from "@codemirror/lang-sql";
    export { tags } from "@lezer/highlight";`,
  charts: `
    export { parse, View } from "vega";
    export { compile } from "vega-lite";
    export { expressionInterpreter } from "vega-interpreter";`,
  grid: `import "regular-table";`,
};

const packages = new Set();
for (const [name, contents] of Object.entries(bundles)) {
  const { metafile } = await build({
    stdin: { contents, resolveDir: here },
    outfile: `${vendor}/${name}.js`,
    bundle: true,
    minify: true,
    format: "esm",
    legalComments: "none",
    metafile: true,
    absWorkingDir: here,
  });
  for (const input of Object.keys(metafile.inputs)) packages.add(input.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
}
packages.delete(undefined);

const notices = [...packages].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${here}${folder}/package.json`, "utf8"));
  const file = readdirSync(`${here}${folder}`).find((each) => /^licen[cs]e/i.test(each));
  const text = file ? readFileSync(`${here}${folder}/${file}`, "utf8").trim() : "";
  return `${name} ${version} (${license})\n\n${text}\n`;
});
writeFileSync(`${vendor}/LICENSES.txt`, notices.join(`\n${"=".repeat(80)}\n\n`));
