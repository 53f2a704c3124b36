# Real: 569 tumours in two classes, from 30 measurements (Wolberg, Street and Mangasarian)
name: breast-cancer
_target_: regbench.data.bundled.BreastCancer
positive: null  # the class whose log odds are modelled: benign, unless you say malignant
