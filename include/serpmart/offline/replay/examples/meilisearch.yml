# Meilisearch. Put in your index and its primary key.
url: http://127.0.0.1:7700/indexes/items/search
body:
  q: "{query}"
  limit: 10
  attributesToRetrieve: [id]
  showRankingScoreDetails: true  # Only these details show that a search ran out of time.
headers: {Authorization: "Bearer ${MEILISEARCH_KEY}"}
items: hits.*.id
