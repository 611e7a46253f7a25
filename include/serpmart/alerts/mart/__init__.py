"""`mart_alert`, which judges each published day."""
