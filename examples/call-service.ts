// howdah run examples/call-service.ts examples/data/shop/products.csv out --service http://localhost:8080/stock
import { defineFlow, param, read, t, write } from "howdah";

const service = param.string({ description: 'The URL that answers ?id=ink with {"stock":7}' });

export default defineFlow({ params: { service } }, ({ source, params }) =>
  source(read.csv({ fields: { id: t.text } }))
    .mapAsync(
      async ({ id }) => {
        const url = `${params.service}?id=${encodeURIComponent(id)}`;
        const response = await fetch(url, { signal: AbortSignal.timeout(10_000) });
        if (response.status === 404) return { id, stock: null };
        if (!response.ok) throw new Error(`the service answered ${response.status}`);
        const { stock } = (await response.json()) as { stock: number };
        return { id, stock };
      },
      { concurrency: 8, retries: 3 },
    )
    .to(write.jsonl()),
);
