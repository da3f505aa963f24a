import fc from "fast-check";
import { RecordError } from "howdah";
import { expect, test } from "vitest";
import { compressionOf } from "../../src/formats/compression/index.ts";
import { randomFrom, runBuiltIn } from "../patterns/support.ts";
import { folderWith } from "../support/command.ts";
import { jobAt } from "../support/jobs.ts";
import { piped } from "./commands.ts";
import { chunksOf, damaged, fixture, sha256 } from "./support.ts";

const random = randomFrom(7);
const TEXT = fixture("hadoop/text-codecs/plain.txt");
const noise = (length) => Buffer.from(Array.from({ length }, () => random(256)));
const words = (length) => Buffer.from(Array.from({ length }, () => random(3000).toString(36)).join(" "));
/** Has chunks that are stored plain, and is longer than the smallest window. */
const MIXED = Buffer.concat([words(40_000), noise(150_000), ...Array(25).fill(words(25_000)), noise(5), TEXT]);

const packed = (command, plain) => piped(`${command} -c plain`, "", folderWith({ plain }));

async function decompress(command, bytes, chunkBytes) {
  const pieces = [];
  const compression = compressionOf(`a.${command.split(" ")[0]}`);
  for await (const piece of compression.decompress(chunksOf(bytes, chunkBytes))) pieces.push(piece);
  return Buffer.concat(pieces);
}

test.each([
  "xz -3",
  "xz -0 --check=sha256",
  "xz -1 --check=crc32 -T2 --block-size=300000",
  "xz --check=none --lzma2=preset=1,lc=1,lp=3,pb=4",
  "lz4",
  "lz4 -B4 -BD -BX --content-size",
  "lz4 -B5 --no-frame-crc",
])("reads joined streams of %s", async (command) => {
  const parts = [MIXED, Buffer.alloc(0), Buffer.from("abc")];
  const between = Buffer.from(command.startsWith("xz") ? "00000000" : "532a4d18020000006869", "hex");
  const stored = Buffer.concat(parts.flatMap((part) => [packed(command, part), between]));
  expect(sha256(await decompress(command, stored, 5001))).toBe(sha256(Buffer.concat(parts)));
});

test.each(["xz -0", "lz4"])("%s that is cut or changed is never read as something else", async (command) => {
  const plain = words(150);
  const stored = packed(command, plain);
  for (let end = 1; end < stored.length; end++) {
    await expect(decompress(command, stored.subarray(0, end))).rejects.toThrow(/truncated/);
  }
  await expect(decompress(command, Buffer.concat([stored, plain]))).rejects.toThrow(/corrupt/);
  const property = fc.asyncProperty(damaged(stored), async (bytes) => {
    const result = await decompress(command, bytes).catch((error) => error);
    if (!Buffer.isBuffer(result)) expect(result.name).toBe(RecordError.name);
    else if (bytes.length > 0) expect(result.equals(plain)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each(["xz --x86 --lzma2=preset=0", "xz --lzma2=preset=0,dict=192MiB"])("%s is refused with a way on", (command) =>
  expect(decompress(command, packed(command, "a"))).rejects.toThrow("xz -dc FILE"),
);

test("a job reads both, and read.wholeFile still gives the stored bytes of xz", async () => {
  const files = { "a.xz": packed("xz -0", "b\na\n"), "b.LZ4": packed("lz4", "c\n") };
  expect((await runBuiltIn("sort", files)).text).toBe("a\nb\nc\n");
  const sizes = jobAt(`input: read.wholeFile({ as: "bytes" }), key: t.int, value: t.null,
    map: (_, bytes, ctx) => ctx.emit(bytes.length, null)`);
  expect((await runBuiltIn(sizes, { "a.xz": files["a.xz"] })).text).toBe(`${files["a.xz"].length}\n`);
});
