# A DataFrame, from Python: regbench.run(…, data=frame)
name: frame
_target_: regbench.data.frame.Frame
target: null            # the column to predict
drop: []                # columns to leave out
weight: null            # a column of sample weights
count: null             # a column that says how many cases each row stands for
exposure: null          # a column, such as years insured, that multiplies the prediction
offset: null            # or a column that joins the linear predictor as it is
event: null             # for times: a column with 1 where the event was seen, and 0 if censored
categorical: []         # columns whose values are labels, even if they look like numbers
numeric: []             # columns that are numbers, even if they look like ids or codes
task: auto              # regression or classification; text or two values mean classes
positive: null          # the class whose log odds are modelled, or the value that marks an event
test: null              # a file of rows on which nothing is fitted or tuned
test_column: null       # or else the rows that have test_value in this column
test_value: null

# Needed only where a column of text is ambiguous. A message then says which.
decimal: auto           # point or comma
date_order: auto        # dmy or mdy
missing: []             # more spellings of "missing", such as -999
