"""`mart_alert_daily`, which judges each published day."""
