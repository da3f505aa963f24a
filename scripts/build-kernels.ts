// Compiles the kernels, and leaves them as text in a module. So they need no file of their own, on a cluster either.
import { writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";
import binaryen from "assemblyscript/binaryen";

/** These warn of what would matter in a 64-bit memory, and of vectors in functions that JavaScript never calls. */
const QUIET = ["--disableWarning", "201", "--disableWarning", "112"];
const FLAGS = [
  "-O3",
  "--runtime",
  "stub",
  "--enable",
  "simd",
  "--noAssert",
  "--importMemory",
  "--zeroFilledMemory",
  "--use",
  "abort=",
  ...QUIET,
];

/** V8 inlines no WebAssembly, and TypeScript allows no `@inline` on a function. So all small functions are inlined. */
const INLINING = {
  afterCompile(module: binaryen.Module): void {
    binaryen.setOptimizeLevel(3);
    binaryen.setAlwaysInlineMaxSize(160);
    module.optimize();
  },
};

export async function buildKernels(): Promise<void> {
  // Names make a profile readable, and add a tenth.
  const names = process.env.HOWDAH_KERNEL_NAMES ? ["--debug"] : [];
  let binary = Buffer.alloc(0);
  const { error, stderr } = await asc.main(
    ["src/kernels/assembly/index.ts", "--outFile", "kernels.wasm", ...FLAGS, ...names],
    {
      transforms: [INLINING as never],
      writeFile(name, contents) {
        if (name.endsWith(".wasm")) binary = Buffer.from(contents as Uint8Array);
      },
    },
  );
  if (error || `${stderr}` !== "") throw new Error(`the kernels do not compile cleanly:\n${stderr}`);
  const source = `// Written by scripts/build-kernels.ts.\nexport const BINARY: string = "${binary.toString("base64")}";\n`;
  writeFileSync("src/kernels/binary.generated.ts", source);
}
