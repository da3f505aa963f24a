// The files that each example's command must write, worked out from its data without running it.
const lines = (...all) => all.map((line) => `${line}\n`).join("");
const onePart = (...all) => ({ "part-r-00000": lines(...all) });

const INDEX = onePart(
  "blue\ta.txt@8, b.txt@0",
  "ink\tb.txt@0, b.txt@9",
  "pen\ta.txt@0, a.txt@8",
  "red\ta.txt@0, b.txt@9",
);

export const ANSWERS = {
  "examples/wordcount.ts": onePart("folder\t3", "notebook\t4", "pen\t4"),
  // An IntWritable is its own hash, so a user's part is the id modulo 3.
  "examples/user-totals.ts": {
    "part-r-00000": lines("102\t12", "105\t4"),
    "part-r-00001": lines("103\t7", "106\t2"),
    "part-r-00002": lines("101\t14", "104\t8"),
  },
  "examples/inverted-index.ts": INDEX,
  "examples/inverted-index-writables.ts": INDEX,
  "examples/server-log.ts": onePart(
    "9\trequest\t2024-03-01T09:00:00.000Z\tGET /cart",
    "9\tquery\t2024-03-01T09:00:03.000Z\tSELECT * FROM carts",
    "9\tresponse\t2024-03-01T09:00:05.000Z\t504 Gateway Timeout",
    "10\trequest\t2024-03-01T09:00:01.000Z\tGET /help",
    "10\tresponse\t2024-03-01T09:00:02.000Z\t200 OK",
  ),
  "examples/comment-spans.ts": onePart(
    "-1\t2012-02-29T00:00:00.000Z\t2012-02-29T00:00:00.000Z\t1",
    "9\t2010-12-31T23:59:59.997Z\t2010-12-31T23:59:59.997Z\t1",
    "12\t2009-07-01T12:00:00.120Z\t2011-03-13T02:30:00.000Z\t3",
  ),
  // 4 March 2024 was a Monday.
  "examples/events-per-period.ts": onePart(
    "2024-02-26T00:00:00.000Z\t3",
    "2024-03-04T00:00:00.000Z\t3",
    "2024-03-11T00:00:00.000Z\t1",
  ),
  "examples/user-events.ts": onePart("u1\tlogin > search > checkout > login", "u2\tlogin > search > logout"),
  // For /cart, the squares about the mean are 625, 625, 625 and 5625: 7500 / 3 is 50 squared.
  "examples/response-times.ts": onePart(
    "path,count,mean,median,deviation",
    "/about,1,5.0,5.0,",
    "/cart,4,35.0,10.0,50.0",
    "/help,3,9.0,9.0,2.0",
  ),
  // A Text's hash is odd when the sum of its bytes is even: 586 for /about, 473 for /cart, 472 for /help.
  "examples/skewed-keys.ts": {
    "part-r-00000": lines("/\tu1", "/\tu2", "/\tu3", "/\tu4", "/\tu1"),
    "part-r-00001": lines("/cart\tu1", "/cart\tu4"),
    "part-r-00002": lines("/about\tu3", "/help\tu2"),
  },
  "examples/join.ts": onePart("Ada\tpen", "Ben\tink", "Ben\tfolder", "Cy\t(no orders)"),
  // The user u9 and the product glue are unknown, so their orders are left out.
  "examples/sales-by-country.ts": onePart("UK\t1650", "US\t1260"),
  "examples/replicated-join.ts": { "part-m-00000": lines("Ben\tink", "Ada\tpen", "(unknown)\ttape", "Ben\tfolder") },
  "examples/top-ten.ts": onePart("pen=4,ink=3,notebook=2,tape=2,binder=1,clip=1,eraser=1,folder=1,glue=1,marker=1"),
  "examples/split-by-level.ts": {
    "error-m-00000": lines("ERROR cannot reach the database"),
    "info-m-00000": lines("INFO server started", "INFO database is back"),
    "part-m-00000": lines("    retrying in 5 s"),
    "warn-m-00000": lines("WARN disk is 91% full"),
  },
  "examples/stop-words.ts": onePart("box\t1", "ink\t2", "pen\t1"),
  // u1 pauses for a second less than 30 minutes, and u2's login is at 08:05 in UTC.
  "examples/sessions.ts": onePart(
    "user,start,end,events",
    "u1,2024-03-03T23:10:00.000Z,2024-03-03T23:59:59.000Z,3",
    "u1,2024-03-11T00:00:00.000Z,2024-03-11T00:00:00.000Z,1",
    "u2,2024-03-04T08:05:00.000Z,2024-03-04T08:15:00.000Z,2",
    "u2,2024-03-10T12:00:00.000Z,2024-03-10T12:00:00.000Z,1",
  ),
  // The user u9 is unknown.
  "examples/items-by-country.ts": onePart("country,orders,items", "UK,3,12", "US,2,5"),
  "examples/top-products.ts": onePart("country,product,cents", "UK,pen,1200", "US,ink,900"),
  // ln 3 is 1.09861, and ln 1.5 is 0.40547.
  "examples/tf-idf.ts": onePart(
    ...["blue\ta\t0.0000", "blue\tb\t0.0000", "blue\tc\t0.0000", "ink\tb\t1.0986"],
    ...["pen\ta\t2.1972", "red\ta\t0.4055", "red\tc\t0.4055", "tape\tc\t2.1972"],
  ),
  // The equations give home = cart + 0.1275, cart = 0.15 + 0.425 shop, help = 0.15 + 0.425 home, and so shop = 0.7444.
  // Its last step has no shuffle.
  "examples/pagerank.ts": {
    "part-m-00000": lines("cart\t0.47", "help\t0.40", "home\t0.59", "old\t0.15", "shop\t0.74"),
  },
  // r1 and r3 have 11 shingles each, and differ in the last.
  "examples/near-duplicates.ts": onePart(`r1\tr3\t${10 / 12}`, "r2\tr5\t1"),
  "examples/click-depth-round.ts": onePart(
    '{"page":"cart","clicks":null,"links":["pay"]}',
    '{"page":"help","clicks":1,"links":["shop"]}',
    '{"page":"home","clicks":0,"links":["shop","help"]}',
    '{"page":"old","clicks":null,"links":["home"]}',
    '{"page":"shop","clicks":1,"links":["cart","home"]}',
  ),
};
