import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** The server sends these copies as they are, and so compresses nothing while a page waits for its data. */
const gzippedCopies: Plugin = {
  name: "gzipped-copies",
  writeBundle({ dir }, bundle) {
    for (const name of Object.keys(bundle).filter((name) => /^assets\/.*\.(js|css)$/.test(name))) {
      writeFileSync(`${dir}/${name}.gz`, gzipSync(readFileSync(`${dir}/${name}`)));
    }
  },
};

/** Plotly's core imports the styles of its maps, even where it has none. */
const noMapStyles: Plugin = {
  name: "no-map-styles",
  enforce: "pre",
  load: { filter: { id: /maplibre-gl\.css$/ }, handler: () => "" },
};

export default defineConfig({
  plugins: [react(), gzippedCopies, noMapStyles],
  resolve: { tsconfigPaths: true },
  // Some of the packages that Plotly's source uses expect Node's name for it.
  define: { global: "globalThis" },
  build: {
    // The content security policy refuses fonts inlined as data.
    assetsInlineLimit: 0,
    // Plotly and Swagger UI are each one large file, loaded only where they are used.
    chunkSizeWarningLimit: 2000,
    reportCompressedSize: false,
  },
  // One `vite build` builds both environments, in this order.
  builder: {},
  environments: {
    client: {
      build: {
        rolldownOptions: {
          output: {
            // What several pages use is one file, and not dozens of small ones that each cost a request.
            // It comes after the frame, so that its styles override Mantine's.
            codeSplitting: {
              groups: [
                { name: "frame", tags: ["$initial"] },
                { name: "shared", minShareCount: 3 },
              ],
            },
          },
        },
      },
    },
    // One script and one style sheet, which the server puts into each exported HTML file.
    standalone: {
      consumer: "client",
      build: {
        outDir: "dist/standalone",
        copyPublicDir: false,
        cssCodeSplit: false,
        modulePreload: false,
        chunkSizeWarningLimit: 3000,
        rolldownOptions: {
          input: "src/app/standalone.tsx",
          output: { codeSplitting: false, entryFileNames: "report.js", assetFileNames: "report[extname]" },
        },
      },
    },
  },
  server: { proxy: { "/api": { target: process.env.TAILBOOK_URL ?? "http://127.0.0.1:8420" } } },
});
