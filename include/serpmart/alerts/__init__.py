"""Alerts: judging each day, reading the results, and notifying a webhook."""

from serpmart.alerts.webhook import URL_VARIABLE, tell_webhook
from serpmart.alerts.wording import missing_text

__all__ = ["URL_VARIABLE", "missing_text", "tell_webhook"]
