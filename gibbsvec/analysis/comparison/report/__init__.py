"""A comparison as it is shown: text, tables, figures and one HTML page."""
