# Meilisearch. Put in your index and its primary key.
url: http://127.0.0.1:7700/indexes/items/search
body:
  q: "{query}"
  limit: 10
  attributesToRetrieve: [id]
  # Only these details show that a search ran out of time. If an old version calls them experimental, remove the line.
  showRankingScoreDetails: true
headers: {Authorization: "Bearer ${MEILISEARCH_KEY}"}
items: hits.*.id
