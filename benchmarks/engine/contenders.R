# glmnet or grpreg, at its default tolerance. It speaks as the contenders in contenders.py do.
peer <- commandArgs(trailingOnly = TRUE)[1]
folder <- commandArgs(trailingOnly = TRUE)[2]
suppressMessages(library(peer, character.only = TRUE))
path_of <- function(name) file.path(folder, paste0(name, ".bin"))
read <- function(name) readBin(path_of(name), "double", file.size(path_of(name)) / 8)
memory <- function(field) {
  if (!file.exists("/proc/self/status")) return(NaN)
  1024 * as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
}

settings <- as.list(setNames(read("settings"), c("n", "p", "l1_ratio", "classes", "standardize")))
model <- readLines(file.path(folder, "model.txt"))
loss <- model[1]
penalty <- model[2]
X <- read("values")
if (file.exists(path_of("rows"))) {
  X <- Matrix::sparseMatrix(read("rows") + 1, p = read("starts"), x = X, dims = c(settings$n, settings$p))
} else {
  dim(X) <- c(settings$n, settings$p)
}
y <- read("y")
weights <- read("weights")
lambdas <- read("lambdas")
folds <- read("folds") + 1
groups <- read("groups") + 1
if (loss == "cox") y <- survival::Surv(abs(y), y > 0)

by_glmnet <- function() {
  family <- switch(loss, poisson = "poisson", cox = "cox", gamma = Gamma("log"),
    if (settings$classes > 2) "multinomial" else if (settings$classes) "binomial" else "gaussian")
  cv.glmnet(
    X, y, weights = weights, family = family, alpha = settings$l1_ratio, lambda = lambdas,
    foldid = folds, standardize = settings$standardize > 0, cox.ties = "efron"
  )$glmnet.fit
}

# It makes each group orthonormal, which is another objective, so it takes its own largest λ.
by_grpreg <- function() {
  if (penalty == "mcp") return(cv.grpreg(X, y, penalty = "grMCP", lambda = lambdas, fold = folds)$fit)
  cv.grpreg(X, y, groups, lambda.min = min(lambdas) / max(lambdas), fold = folds)
  NULL
}

if ((peer == "glmnet") != (penalty == "elastic-net")) quit(status = 3)
contend <- if (peer == "glmnet") by_glmnet else by_grpreg
invisible(do.call(paste0("cv.", peer), list(matrix(rnorm(300), 100), rnorm(100))))
cat("started\n")
flush(stdout())
before <- memory("VmRSS")
times <- c()
while (length(times) < 5 && sum(times) < 3) {
  used <- system.time(fit <- suppressWarnings(contend()))
  times <- c(times, used[["user.self"]] + used[["sys.self"]])
  if (length(times) == 1) peak <- memory("VmHWM") - before
}
cat(min(times), peak, "\n")
flush(stdout())

if (is.null(fit)) quit()
tables <- coef(fit)
if (!is.list(tables)) tables <- list(tables)
by_lambda <- do.call(rbind, lapply(tables, as.matrix))
if (loss == "cox") by_lambda <- rbind(0, by_lambda)
writeBin(as.vector(by_lambda), path_of("path"))
