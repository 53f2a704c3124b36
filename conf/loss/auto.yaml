# Squared error for numbers; logistic or softmax for classes; Cox with dataset.event
name: auto
