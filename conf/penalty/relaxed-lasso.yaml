# The lasso picks the features, then a tuned blend undoes its shrinkage
name: relaxed-lasso
relax: null     # the lasso's share of the blend, from 0 to 1, or a list; null tunes over five
factors: {}     # multiply the penalty of single features, as in {age: 0, income: 2}
lower: null     # it takes no bounds, and a sweep that gives some skips it
upper: null
