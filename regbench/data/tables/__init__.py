"""Reading a table as people really save it: file → cells → number, date and text columns."""
