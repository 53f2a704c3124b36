# Writes the tables and glmnet's answers that test_glmnet.py compares with.
# From the repository's root: Rscript tests/evaluation/glmnet/make.R

library(glmnet)
setwd("tests/evaluation/glmnet")
set.seed(1)

# From release 5, the tolerance is a global setting. Before it, an argument.
is_global <- "thresh" %in% names(formals(glmnet.control))
if (is_global) glmnet.control(thresh = 1e-20)

# Columns on different scales and offsets, three of which matter. The target comes first.
draw <- function(name, p, correlation, classes = FALSE, n = 80) {
  x <- sqrt(correlation) * rnorm(n) + sqrt(1 - correlation) * matrix(rnorm(n * p), n)
  signal <- drop(x[, 1:3] %*% c(1.5, -1, 0.5)) + rnorm(n) * (1 + classes)
  x <- t((t(x) + rnorm(p)) * runif(p, 0.5, 2))
  y <- if (classes) as.numeric(signal > median(signal)) else signal + 3
  file <- paste0(name, ".txt")
  write.table(round(cbind(y, x), 3), file, row.names = FALSE, col.names = FALSE)
  table <- as.matrix(read.table(file))
  list(x = table[, -1], y = table[, 1])
}

population_sd <- function(values) sqrt(mean((values - mean(values))^2))

answers <- c(
  sprintf("# glmnet %s, R %s", packageVersion("glmnet"), getRversion()),
  "# case, glmnet's lambda, intercept, slopes"
)

record <- function(case, x, y, lambda, ..., gamma = NULL) {
  arguments <- list(x, y, lambda = lambda, relax = !is.null(gamma), ...)
  fit <- do.call("glmnet", c(arguments, if (!is_global) list(thresh = 1e-20)))
  path <- if (is.null(gamma)) coef(fit) else coef(fit, gamma = gamma)
  rows <- apply(rbind(lambda, as.matrix(path)), 2, function(row) {
    paste(c(case, sprintf("%.10g", row)), collapse = " ")
  })
  answers <<- c(answers, rows)
}

lambdas <- c(0.3, 0.1, 0.03)

numbers <- draw("correlated", 8, 0.5)
x <- numbers$x
y <- numbers$y
record("alpha=1", x, y, lambdas, alpha = 1)
for (alpha in c(0.4, 0)) {
  record(paste0("alpha=", alpha), x, y / population_sd(y), lambdas, alpha = alpha)
}

# The l1_ratio that a mix of 0.4 stands for, in this target's units.
l1_ratio <- 0.4 * population_sd(3 * y) / (0.4 * population_sd(3 * y) + 0.6)
record("mix", x, 3 * y, lambdas * l1_ratio / 0.4, alpha = 0.4)

# Adaptive weights from a ridge fit. glmnet rescales penalty factors to a mean of 1.
z <- scale(x, scale = apply(x, 2, population_sd))
factors <- 1 / abs(drop(solve(crossprod(z) + 8 * diag(8), crossprod(z, y))))
record("adaptive", x, y, lambdas * mean(factors), penalty.factor = factors)

classes <- draw("classes", 8, 0.5, classes = TRUE)
record("logistic", classes$x, classes$y, lambdas, alpha = 0.4, family = "binomial")

independent <- draw("independent", 20, 0)
for (gamma in c(0, 0.25, 0.5, 0.75)) {
  record(paste0("gamma=", gamma), independent$x, independent$y, c(0.6, 0.4, 0.3), gamma = gamma)
}

writeLines(answers, "answers.txt")
