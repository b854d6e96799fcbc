"""The time of each feature through each interface, on captures of many shapes."""
