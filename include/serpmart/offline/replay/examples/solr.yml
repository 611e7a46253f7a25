# Solr. Put in your collection, and the parameters that your site sends.
url: http://127.0.0.1:8983/solr/items/select
params:
  q: "{query}"
  defType: edismax
  qf: title^2 description
  uf: "-*"  # A colon in a query names no field.
  expandMacros: false  # A query is not searched for parameters to put in.
  fl: id
  rows: 10
  wt: json
items: response.docs.*.id
