# Real: 1,797 handwritten digits in ten classes, from 64 pixels (Alpaydin and Kaynak)
name: digits
_target_: regbench.data.bundled.Digits
positive: null  # one digit, to model against all the others
