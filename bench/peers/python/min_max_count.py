"""The first and last time of each user, and a count, from the benchmark's XML."""
import sys
from xml.etree.ElementTree import iterparse

users = {}
elements = iterparse(sys.argv[1], events=("start",))
_, root = next(elements)
for _, row in elements:
    user, at = int(row.get("user")), row.get("at")
    first, last, count = users.get(user) or (at, at, 0)
    users[user] = (min(first, at), max(last, at), count + 1)
    # The root would otherwise keep every row.
    root.clear()

for user, (first, last, count) in sorted(users.items()):
    sys.stdout.write(f"{user}\t{first}\t{last}\t{count}\n")
