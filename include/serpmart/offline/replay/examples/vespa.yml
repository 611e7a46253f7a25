# Vespa. Put in your schema, its field with the item's id, and your rank profile.
url: http://127.0.0.1:8080/search/
body:
  yql: select item_id from items where userInput(@text)
  text: "{query}"
  hits: 10
  ranking.profile: default
  timeout: 5s
items: root.children.*.fields.item_id
total: root.fields.totalCount  # With no results, Vespa leaves out the list.
