# Your own table: CSV, TSV, Excel, Parquet or svmlight (dataset.path=… dataset.target=…)
name: file
_target_: regbench.data.file.File
path: null
target: null            # the column to predict
drop: []                # columns to leave out
weight: null            # a column of sample weights
categorical: []         # columns whose values are labels, even if they look like numbers
task: auto              # regression or classification; text or two values mean classes

# Needed only where the file is ambiguous. A message then says which.
sheet: null
encoding: null          # such as cp1250
decimal: auto           # point or comma
date_order: auto        # dmy or mdy
missing: []             # more spellings of "missing", such as -999
