"""One module for each group of rows that share their runs. Each holds its own targets."""
