# cv.glmnet at its default tolerance. It speaks as the contenders in contenders.py do.
if (!suppressMessages(require(glmnet, quietly = TRUE))) quit(status = 4)
folder <- commandArgs(trailingOnly = TRUE)[1]
path_of <- function(name) file.path(folder, paste0(name, ".bin"))
read <- function(name) readBin(path_of(name), "double", file.size(path_of(name)) / 8)
memory <- function(field) {
  if (!file.exists("/proc/self/status")) return(NaN)
  1024 * as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
}

settings <- as.list(setNames(read("settings"), c("n", "p", "l1_ratio", "classes", "standardize")))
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
family <- if (settings$classes > 2) "multinomial" else if (settings$classes) "binomial" else "gaussian"

invisible(cv.glmnet(matrix(rnorm(300), 100), rnorm(100)))
cat("started\n")
flush(stdout())
before <- memory("VmRSS")
times <- c()
while (length(times) < 5 && sum(times) < 3) {
  used <- system.time(fit <- suppressWarnings(cv.glmnet(
    X, y, weights = weights, family = family, alpha = settings$l1_ratio, lambda = lambdas,
    foldid = folds, standardize = settings$standardize > 0
  )))
  times <- c(times, used[["user.self"]] + used[["sys.self"]])
  if (length(times) == 1) peak <- memory("VmHWM") - before
}
cat(min(times), peak, "\n")
flush(stdout())

tables <- coef(fit$glmnet.fit)
if (!is.list(tables)) tables <- list(tables)
by_lambda <- do.call(rbind, lapply(tables, as.matrix))
writeBin(as.vector(by_lambda), path_of("path"))
