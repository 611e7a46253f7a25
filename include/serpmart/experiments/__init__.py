"""The statistics of online experiments. Everything here works on sums over users, never on their rows."""
