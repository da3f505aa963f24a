// Compiles a job file, with the files of its own that it imports, into one JavaScript module.

import { createRequire } from "node:module";
import { dirname, extname, parse, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type * as Esbuild from "esbuild";
import { UsageError } from "../errors.ts";
import { disk } from "../storage/local.ts";

// Importing a CommonJS package makes Node parse it twice, to find its exports.
export const esbuild: typeof Esbuild = createRequire(import.meta.url)("esbuild");

export interface Bundle {
  readonly code: string;
  /** JSON, with absolute paths as sources. */
  readonly sourceMap: string;
  /** The files of installed packages that the code loads. */
  readonly packages: readonly string[];
}

const HOWDAH_URL = new URL("index.js", import.meta.url);

/** A job anywhere on disk gets the copy of Howdah that runs it. Packages stay where they are, native add-ons and all. */
const linkPackages = (packages: Set<string>): Esbuild.Plugin => ({
  name: "link-packages",
  setup(build) {
    build.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, pluginData }) => {
      if (path === "howdah") return { path: HOWDAH_URL.href, external: true };
      if (pluginData === linkPackages || kind === "entry-point") return undefined;
      const found = await build.resolve(path, { kind, resolveDir, pluginData: linkPackages });
      if (!/[\\/]node_modules[\\/].*\.([cm]?js|node)$/.test(found.path)) return undefined;
      packages.add(found.path);
      return { path: kind === "require-call" ? found.path : pathToFileURL(found.path).href, external: true };
    });
  },
});

/** Lets each file find its neighbours by `import.meta.url` or `__dirname`, as it could before it was bundled. */
const keepLocations: Esbuild.Plugin = {
  name: "keep-locations",
  setup(build) {
    build.onLoad({ filter: /\.[cm]?[jt]s$/ }, async ({ path }) => {
      const source = disk.readFile(path).toString();
      if (!/import\.meta|__dirname|__filename/.test(source)) return undefined;
      const places = {
        "import.meta.url": pathToFileURL(path).href,
        "import.meta.dirname": dirname(path),
        "import.meta.filename": path,
        __dirname: dirname(path),
        __filename: path,
      };
      const { code } = await esbuild.transform(source, {
        loader: extname(path).endsWith("ts") ? "ts" : "js",
        define: Object.fromEntries(Object.entries(places).map(([name, place]) => [name, JSON.stringify(place)])),
        sourcefile: path,
        sourcemap: "inline",
      });
      return { contents: code };
    });
  },
};

export async function bundleJob(file: string): Promise<Bundle> {
  const path = resolve(file);
  const packages = new Set<string>();
  const compiled = await compile(file, {
    entryPoints: [path],
    target: `node${process.versions.node}`,
    plugins: [linkPackages(packages), keepLocations],
    banner: { js: `const require = (await import("node:module")).createRequire(${JSON.stringify(path)});` },
  });
  return { ...compiled, packages: [...packages].sort() };
}

/** Makes one module of the job `file`. `options` name the entry point, and say what becomes of packages. */
export async function compile(file: string, options: Esbuild.BuildOptions): Promise<Omit<Bundle, "packages">> {
  const { root } = parse(resolve(file));
  try {
    const { outputFiles } = await esbuild.build({
      ...options,
      absWorkingDir: process.cwd(),
      bundle: true,
      format: "esm",
      platform: "node",
      // Pick the file of a package that Node would.
      conditions: [],
      mainFields: ["main"],
      keepNames: true,
      sourcemap: "external",
      sourcesContent: false,
      outfile: resolve(root, "job.js"),
      write: false,
      logLevel: "silent",
    });
    const textOf = (suffix: string): string => outputFiles.find((output) => output.path.endsWith(suffix))!.text;
    const map = JSON.parse(textOf(".map"));
    map.sources = map.sources.map((source: string) => resolve(root, decodeURIComponent(source)));
    return { code: textOf(".js"), sourceMap: JSON.stringify(map) };
  } catch (error) {
    const { errors } = error as Partial<Esbuild.BuildFailure>;
    if (!errors) throw error;
    throw new UsageError(`${file} does not compile:\n${errors.slice(0, 5).map(describe).join("\n")}`);
  }
}

function describe({ text, location }: Esbuild.Message): string {
  if (!location) return `  ${text}`;
  return `  ${location.file}:${location.line}:${location.column + 1}: ${text}\n    ${location.lineText.trim().slice(0, 160)}`;
}
