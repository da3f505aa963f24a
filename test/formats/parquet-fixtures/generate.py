# Writes the files beside it, for parquet.test.ts and avro.test.ts. Last run with pyarrow 27.0.0 and fastavro 1.16.0.
import datetime, decimal, pathlib, uuid, zlib
import fastavro, pyarrow as pa, pyarrow.parquet as pq
from fastavro import _write_py

here = pathlib.Path(__file__).parent
ids = range(60)
table = pa.table({
    "id": pa.array(ids, pa.int32()),
    "big": [2**62 + i for i in ids],
    "name": [None if i % 7 == 0 else f"née {i % 5}" for i in ids],
    "half": [i / 2 for i in ids],
    "even": [i % 2 == 0 for i in ids],
    "tags": [None if i % 9 == 0 else list(range(i % 4)) for i in ids],
})
small = dict(store_schema=False, write_statistics=False, write_page_checksum=True, write_batch_size=16, data_page_size=64)
for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
    pq.write_table(table, here / f"{codec}.parquet", compression=codec, row_group_size=25, **small)
for name, text in [("delta", "DELTA_BYTE_ARRAY"), ("delta-length", "DELTA_LENGTH_BYTE_ARRAY")]:
    encodings = dict(id="DELTA_BINARY_PACKED", big="DELTA_BINARY_PACKED", name=text, half="BYTE_STREAM_SPLIT", even="RLE")
    pq.write_table(table, here / f"{name}.parquet", use_dictionary=False, column_encoding=encodings, data_page_version="2.0", **small)

price = decimal.Decimal("-12345678901234567890.123456789")
pq.write_table(pa.table({
    "price": pa.array([None, price], pa.decimal128(38, 9)),
    "unsigned": pa.array([0, 2**64 - 1], pa.uint64()),
    "at": pa.array([-1, 1_600_000_000_123_456_789], pa.timestamp("ns", "UTC")),
    "day": [None, datetime.date(2020, 2, 29)],
    "time": [None, datetime.time(1, 2, 3, 456789)],
    "user": [None, {"Id": 7, "town": "Leeds"}],
    "marks": pa.array([[], [("__proto__", 1), ("b", None)]], pa.map_(pa.string(), pa.int32())),
    "text": pa.array([b"\xff", b"ok"]).view(pa.string()),
}), here / "types.parquet", store_schema=False, write_statistics=False)

def avro(name, fields, rows, **options):
    schema = dict(type="record", name="Row", namespace="test", fields=[dict(name=n, type=t) for n, t in fields.items()])
    with open(here / f"{name}.avro", "wb") as file:
        fastavro.writer(file, schema, rows, sync_marker=bytes(range(100, 116)), **options)

fields = dict(id="int", big="long", name=["null", "string"], half="double", even="boolean",
              tags=["null", dict(type="array", items="long")])
for codec in ["null", "deflate", "bzip2"]:
    avro(codec, fields, table.to_pylist(), codec=codec, sync_interval=400)

# fastavro needs other packages for these two codecs, so pyarrow compresses their blocks.
def block_writer(compress):
    def write(encoder, plain, _level):
        stored = compress(plain)
        encoder.write_long(len(stored))
        encoder._fo.write(stored)
    return write
_write_py.BLOCK_WRITERS["snappy"] = block_writer(lambda b: pa.compress(b, "snappy", True) + zlib.crc32(b).to_bytes(4, "big"))
_write_py.BLOCK_WRITERS["zstandard"] = block_writer(lambda b: pa.compress(b, "zstd", True))
fastavro.writer = _write_py.writer
for codec in ["snappy", "zstandard"]:
    avro(codec, fields, table.to_pylist(), codec=codec, sync_interval=400)

avro("types", dict(
    price=dict(type="bytes", logicalType="decimal", precision=38, scale=9),
    least="long",
    at=dict(type="long", logicalType="timestamp-micros"),
    day=dict(type="int", logicalType="date"),
    time=dict(type="long", logicalType="time-micros"),
    uuid=dict(type="string", logicalType="uuid"),
    suit=dict(type="enum", name="Suit", symbols=["CLUBS", "HEARTS"]),
    pair=dict(type="fixed", name="Pair", size=2),
    marks=dict(type="map", values="test.Suit"),
    chain=dict(type="record", name="Link", fields=[dict(name="n", type="float"), dict(name="next", type=["null", "Link"])]),
), [dict(price=price, least=-2**63, at=1_600_000_000_123_456, day=datetime.date(2020, 2, 29), time=datetime.time(1, 2, 3, 456789),
         uuid=uuid.UUID(int=1), suit="HEARTS", pair=b"ab", marks={"a": "CLUBS"}, chain=dict(n=1.5, next=dict(n=2, next=None)))])
