"""Catalogue and blocklist cells that hold a list. They are stored as written, and split when they are staged."""

_TEXTS = "list_filter({}, lambda one: one <> '' and one[1] not in ('[', '{{'))"
# A list of values, of objects with a name, or of lists.
_PATHS = ("$[*]", "$[*].name", "$[*][*]")


def values_of(cell: str) -> str:
    """SQL for the values of a JSON or Python list. Any other text, such as `[Sale]`, is a list of itself."""
    in_json = _TEXTS.format(f"list_concat({', '.join(f'json_extract_string({cell}, {path!r})' for path in _PATHS)})")
    in_python = f"if(prefix({cell}, '['''), try_cast({cell} as varchar[]), null)"
    return f"""case
        when {cell}[1] not in ('[', '{{') then [{cell}]
        when not json_valid({cell}) then coalesce({in_python}, [{cell}])
        when prefix({cell}, '[') then list_transform({in_json}, lambda one: nfc_normalize(trim(one)))
        else [coalesce({cell} ->> 'name', {cell})] end"""


def with_first_values(items: str) -> str:
    """Items with the first value of each list, so that an item counts once in a share, and with all `categories`."""
    entry = f"struct_pack(key := entry.key, value := ({values_of('entry.value')})[1])"
    has_list = "list_bool_or(list_transform(map_values(attributes), lambda cell: cell[1] in ('[', '{')))"
    return f"""
        select * replace (
            categories[1] as category,
            list_transform(categories, lambda one: lower(one)) as categories,
            if({has_list}, map_from_entries(list_transform(map_entries(attributes), lambda entry: {entry})), attributes)
                as attributes
        )
        from (select *, case when category is not null then {values_of("category")} end as categories from ({items}))"""
