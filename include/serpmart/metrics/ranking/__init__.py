"""The ranking measures, such as nDCG, and the SQL that scores them."""
