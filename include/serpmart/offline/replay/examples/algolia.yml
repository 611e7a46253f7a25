# Algolia. Put in your index. Each query counts as a search request of your plan.
url: https://${ALGOLIA_APPLICATION_ID}.algolia.net/1/indexes/items/query
body:
  query: "{query}"
  hitsPerPage: 10
  attributesToRetrieve: [objectID]
  analytics: false  # Keeps these searches out of your analytics,
  enableABTest: false  # and out of a running A/B test.
  getRankingInfo: true  # The answer then says if the search ran out of time.
headers:
  x-algolia-application-id: "${ALGOLIA_APPLICATION_ID}"
  x-algolia-api-key: "${ALGOLIA_SEARCH_KEY}"
items: hits.*.objectID
