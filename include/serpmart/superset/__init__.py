"""A Superset dashboard on the PostgreSQL mirror, made from the marts' declarations."""
