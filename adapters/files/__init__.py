"""Reading the files that people write, as their editors save them."""
