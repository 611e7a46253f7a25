# OpenSearch. Put in your index, and the query that your site sends.
url: http://127.0.0.1:9200/items/_search
body:
  size: 10
  _source: false
  query:
    multi_match: {query: "{query}", fields: [title^2, description]}
# With the security plugin. The variable holds user:password in Base64.
# headers: {Authorization: "Basic ${OPENSEARCH_LOGIN}"}
items: hits.hits.*._id
