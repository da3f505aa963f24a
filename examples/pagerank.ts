// howdah run examples/pagerank.ts examples/data/site.jsonl -
import { agg, type Dataset, defineFlow, param, read, t } from "howdah";

type Pages = Dataset<{ page: string; links: string[]; rank: number; change: number }>;

function round(pages: Pages): Pages {
  const received = pages
    .flatMap(({ links, rank }) => links.map((to) => ({ to, share: rank / links.length })))
    .groupBy("to", "share")
    .aggregate(agg.sum());
  return pages
    .leftJoin(received, "page", ([to]) => to)
    .map(([page, shares]) => {
      const rank = 0.15 + 0.85 * (shares?.[1] ?? 0);
      return { ...page, rank, change: Math.abs(rank - page.rank) };
    });
}

const tolerance = param.number({ default: 0.0001, description: "Stop when no rank changes by this much" });

export default defineFlow({ params: { tolerance } }, ({ source, params }) =>
  source(read.jsonl({ fields: { page: t.text, links: t.list(t.text) } }))
    .map((page) => ({ ...page, rank: 1, change: 1 }))
    .iterate(round, {
      rounds: 100,
      until: (pages) =>
        pages
          .filter(({ change }) => change >= params.tolerance)
          .count()
          .map((moving) => moving === 0),
    })
    .map(({ page, rank }) => [page, rank.toFixed(2)]),
);
