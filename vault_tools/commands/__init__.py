"""One file for each command, named as it is typed. `table` lists them, and `dispatch` runs them."""
