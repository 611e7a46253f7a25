{# Times are integers, and the zone is a short list of offsets: both engines then agree, and neither is slow. #}

{% macro one_day() %}86400000000{% endmacro %}

{% macro limit(name) %}{{ var('limits')[name] }}{% endmacro %}

{% macro zone_offset(micros, is_wall_clock) -%}
    {%- set zone = var('zone') -%}
    {%- if zone.changes -%}
        case
        {%- for change in zone.changes | reverse %}
            when {{ micros }} >= {{ change.wall_us if is_wall_clock else change.utc_us }} then {{ change.offset }}
        {%- endfor %}
            else {{ zone.offset }}
        end
    {%- else -%}
        {{ zone.offset }}
    {%- endif -%}
{%- endmacro %}

{% macro logged_instant() -%}
    logged_us - case when has_zone then 0 else {{ zone_offset('logged_us', true) }} end
{%- endmacro %}

{% macro day_of(micros) -%}
    cast(floor(({{ micros }} + {{ zone_offset(micros, false) }}) / {{ one_day() }}) as int)
{%- endmacro %}

{% macro start_of(day) -%}
    {%- set midnight = '(' ~ day ~ ') * ' ~ one_day() -%}
    ({{ midnight }} - {{ zone_offset(midnight, true) }})
{%- endmacro %}

{# Nothing from this instant on changes the day's searches: it bounds what a night must restate. #}
{% macro horizon(day) -%}
    ({{ start_of(day ~ ' + 1') }} + {{ limit('attribution') }})
{%- endmacro %}

{% macro has_seconds(micros) -%}
    {{ micros }} % 60000000 <> 0
{%- endmacro %}

{# A gap under a millisecond only orders the rows of one batch, and doesn't say how much time passed. #}
{% macro is_measured(gap) -%}
    {{ gap }} not between 1 and 999
{%- endmacro %}

{% macro as_date(day) -%}
    date '1970-01-01' + {{ day }}
{%- endmacro %}

{% macro is_built(day) -%}
    {{ day }} in ({{ var('days') | join(', ') }})
{%- endmacro %}

{% macro in_window(micros, earlier=0) -%}
    {{ micros }} >= {{ var('window').start }} - {{ earlier }} and {{ micros }} < {{ var('window').end }}
{%- endmacro %}

{% macro in_attribution_window(event_us, serp_us) -%}
    {{ event_us }} - {{ serp_us }} between -{{ limit('clock_skew') }} and {{ limit('attribution') }}
{%- endmacro %}
