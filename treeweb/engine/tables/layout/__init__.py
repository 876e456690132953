"""Where in a grid the table is: its header, its rows, and what surrounds them."""
