# Writes the table, and the answers of glmnet and survival, that test_peers.py compares with.
# From the repository's root: Rscript tests/solvers/peers/make.R

library(glmnet)
library(survival)
setwd("tests/solvers/peers")
set.seed(2)
glmnet.control(thresh = 1e-20, epsnr = 1e-15, mxitnr = 200)

n <- 80
x <- 0.6 * rnorm(n) + 0.8 * matrix(rnorm(n * 6), n)
score <- drop(x[, 1:3] %*% c(0.9, -0.7, 0.4))
write.csv(row.names = FALSE, quote = FALSE, file = "table.csv", round(digits = 3, data.frame(
  x = t(t(x) * runif(6, 0.5, 2)), w = runif(n, 0.5, 2), offset = rnorm(n, 0, 0.3),
  squared = score + rnorm(n), logistic = score + rlogis(n) > 0,
  softmax = findInterval(score + rlogis(n), c(-0.7, 0.7)), poisson = rpois(n, exp(score)),
  gamma = rgamma(n, 4, scale = exp(score)), tweedie = rgamma(n, 2 * rpois(n, exp(score))),
  cox = ceiling(6 * rexp(n, exp(score))), event = runif(n) < 0.7
) + 0))
d <- read.csv("table.csv")
x <- as.matrix(d[, 1:6])
times <- Surv(d$cox, d$event)

line <- function(name, values) paste(c(name, sprintf("%.10g", values)), collapse = " ")
by_glmnet <- function(case, y, family, ...) {
  fit <- glmnet(x, y, family, d$w, d$offset, lambda = c(0.3, 0.1, 0.05), cox.ties = "efron", ...)
  line(case, tail(as.vector(coef(fit)[, 3]), 6))
}
grouped <- glmnet(x, d$softmax, "multinomial", d$w, lambda = 0.05, type.multinomial = "grouped")
cox <- coxph(times ~ x + offset(d$offset), weights = d$w, eps = 1e-12, toler.chol = 1e-13)
plain <- coxph(Surv(cox, event) ~ x.1 + x.2 + x.3, d, weights = w, eps = 1e-12, toler.chol = 1e-13)
writeLines(con = "from_r.txt", c(
  sprintf("# glmnet %s, survival %s", packageVersion("glmnet"), packageVersion("survival")),
  by_glmnet("poisson/lasso", d$poisson, "poisson"),
  by_glmnet("poisson/elastic-net", d$poisson, "poisson", alpha = 0.5),
  by_glmnet("poisson/positive", d$poisson, "poisson", lower.limits = 0),
  by_glmnet("gamma/lasso", d$gamma, Gamma("log")),
  by_glmnet("cox/lasso", times, "cox"),
  by_glmnet("cox/elastic-net", times, "cox", alpha = 0.5),
  by_glmnet("cox/positive", times, "cox", lower.limits = 0),
  by_glmnet("logistic/lasso", d$logistic, "binomial"),
  by_glmnet("logistic/box", d$logistic, "binomial", lower.limits = -0.1, upper.limits = 0.2),
  by_glmnet("squared/box", d$squared, "gaussian", lower.limits = -0.1, upper.limits = 0.2),
  line("softmax/by-feature", sapply(coef(grouped), function(one) one[-1])),
  line("cox/none", coef(cox)),
  line("survival", t(summary(survfit(plain, d[1:2, ]), c(1, 4, 9.5))$surv)),
  line("concordance", concordance(plain)$concordance)
))
