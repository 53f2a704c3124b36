# No penalty: least squares, or plain logistic regression
name: none
