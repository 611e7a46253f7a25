# Elasticsearch. Put in your index, and the query that your site sends.
url: https://127.0.0.1:9200/items/_search
body:
  size: 10
  _source: false
  query:
    multi_match: {query: "{query}", fields: [title^2, description]}
# The variable holds the key's `encoded` value. To trust the cluster's own certificate, set SSL_CERT_FILE to http_ca.crt.
headers: {Authorization: "ApiKey ${ELASTICSEARCH_KEY}"}
items: hits.hits.*._id
