# Squared error for numbers; logistic or softmax for classes
name: auto
