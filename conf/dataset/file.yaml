# Your own table: CSV, Excel, Parquet, svmlight and more (dataset.path=… dataset.target=…)
name: file
_target_: regbench.data.file.File
path: null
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

# Needed only where the file is ambiguous. A message then says which.
header: null            # false if the file has none: its columns are then 1, 2, …
sheet: null
encoding: null          # such as cp1250
decimal: auto           # point or comma
date_order: auto        # dmy or mdy
missing: []             # more spellings of "missing", such as -999
