# A lasso that keeps or drops whole groups: a text column, or a curve
name: group-lasso
groups: {}      # more groups, as in {size: [height, weight]}
factors: {}     # multiply the penalty of single features, as in {age: 0, income: 2}
lower: null     # it takes no bounds, and a sweep that gives some skips it
upper: null
