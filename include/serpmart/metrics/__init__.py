"""The marts, and the metrics in them."""
