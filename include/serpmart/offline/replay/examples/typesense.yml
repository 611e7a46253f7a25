# Typesense. Put in your collection, and the parameters that your site sends.
url: http://127.0.0.1:8108/collections/items/documents/search
params:
  q: "{query}"
  query_by: title,description
  include_fields: id
  per_page: 10
  enable_analytics: false  # Keeps these searches out of the popular queries.
headers: {X-TYPESENSE-API-KEY: "${TYPESENSE_KEY}"}
items: hits.*.document.id
