-- Each day's start and end. They are 23 or 25 hours apart on a day when the clocks change.
select *
from (
    values
    {% for day in days %}
        ({{ literal(day) }}, {{ day_start(day, settings.zone) }}, {{ day_end(day, settings.zone) }})
        {% if not loop.last %},{% endif %}
    {% endfor %}
) as bounds (metric_date, start_us, end_us)
