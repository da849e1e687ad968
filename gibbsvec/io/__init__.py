"""Files in and out: opening, tables, downloads, and outputs that appear whole or not at all."""
