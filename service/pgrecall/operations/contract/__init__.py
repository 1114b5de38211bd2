"""What every operation is made of: how it is declared, how arguments are read, and how replies are written."""
