{# Times are integers, and the zone is a short list of offsets: both engines then agree, and neither is slow. #}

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
    cast(floor(({{ micros }} + {{ zone_offset(micros, false) }}) / {{ limit('day') }}) as int)
{%- endmacro %}

{% macro start_of(day) -%}
    {%- set midnight = '(' ~ day ~ ') * ' ~ limit('day') -%}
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
    {{ day }} in ({{ var('days') }})
{%- endmacro %}

{# Whether an instant is on a built day, or within the named limits before or after one. #}
{% macro near_built(micros, back=[], ahead=[]) -%}
    {%- set before = var('limits') | dictsort | selectattr(0, 'in', back) | sum(1) -%}
    {%- set after = var('limits') | dictsort | selectattr(0, 'in', ahead) | sum(1) -%}
    (
        {%- for start, end in var('spans') -%}
            {{ micros }} between {{ start }} - {{ before }} and {{ end }} + {{ after - 1 }}{{ ' or ' if not loop.last }}
        {%- endfor -%}
    )
{%- endmacro %}

{# True for every row of a built day. It tests the time as it was written, so the engine can skip most other rows. #}
{% macro logged_near_built() -%}
    {%- set offsets = [0, var('zone').offset] + var('zone').changes | map(attribute='offset') | list -%}
    logged_us between {{ var('spans')[0][0] }} + {{ offsets | min }} and {{ var('spans')[-1][1] }} + {{ offsets | max }}
{%- endmacro %}

{# A page's time, if an event can be timed against it: from a day before the event to the end of the event's day. #}
{% macro seen_from(event_us, serp_us) -%}
    case
        when {{ in_attribution_window(event_us, serp_us) }} then {{ serp_us }}
        when {{ serp_us }} >= {{ event_us }} - {{ limit('day') }} and {{ day_of(serp_us) }} <= {{ day_of(event_us) }}
            then {{ serp_us }}
    end
{%- endmacro %}

{% macro in_attribution_window(event_us, serp_us) -%}
    {{ event_us }} - {{ serp_us }} between -{{ limit('clock_skew') }} and {{ limit('attribution') }}
{%- endmacro %}
