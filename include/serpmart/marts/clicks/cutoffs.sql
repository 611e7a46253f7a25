-- A row for each k.
{% for k in settings.definitions.cutoffs %}
    select {{ k }} as k
    {% if not loop.last %}union all{% endif %}
{% endfor %}
