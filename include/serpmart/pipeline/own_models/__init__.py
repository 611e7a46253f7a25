"""The workspace's own dbt models. They are built from the published tables, so they can't hold back one of ours."""
