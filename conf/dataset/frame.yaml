# A DataFrame, from Python: regbench.run(…, data=frame)
name: frame
_target_: regbench.data.frame.Frame
target: null            # the column to predict
drop: []                # columns to leave out
weight: null            # a column of sample weights
categorical: []         # columns whose values are labels, even if they look like numbers
numeric: []             # columns that are numbers, even if they look like ids or codes
task: auto              # regression or classification; text or two values mean classes
positive: null          # the class whose log odds are modelled; by default the second of two
test: null              # a file of rows on which nothing is fitted or tuned
test_column: null       # or else the rows that have test_value in this column
test_value: null

# Needed only where a column of text is ambiguous. A message then says which.
decimal: auto           # point or comma
date_order: auto        # dmy or mdy
missing: []             # more spellings of "missing", such as -999
