# Makes rows.csv, and the answers of R's survey package for it: Rscript make.R
library(survey)
set.seed(1)
stratum <- rep(1:8, each = 30)
cluster <- rep(rep(1:2, each = 15), 8)
school <- rep(1:48, each = 5)
n <- length(stratum)
shared <- function() rnorm(48)[school] * 0.6
group <- sample(0:2, n, replace = TRUE)
z <- rnorm(n) + shared()
x <- 0.5 * z + c(0, 1, -1)[group + 1] + rnorm(n) + shared()
y <- 0.4 * x + 0.5 * z + c(0, 0.5, 0.5)[group + 1] + rnorm(n) + shared()
rows <- data.frame(stratum, cluster, school, group, z, x, y, w = 10 * exp(0.3 * z + 0.3 * rnorm(n)))
rows$treated <- as.integer(x > 0)
for (m in 1:5) rows[[paste0("pv", m)]] <- y + 0.5 * rnorm(n)
rows <- round(rows, 3)

designs <- list(
  weights = svydesign(~1, weights = ~w, data = rows),
  strata = svydesign(~1, strata = ~stratum, weights = ~w, data = rows),
  clusters = svydesign(~school, weights = ~w, data = rows),
  nested = svydesign(~cluster, strata = ~stratum, weights = ~w, data = rows, nest = TRUE)
)
pairs <- svydesign(~I(2 * stratum + cluster), weights = ~w, data = rows)
replicated <- list(
  fay = as.svrepdesign(designs$nested, "Fay", fay.rho = 0.5, mse = TRUE),
  brr = as.svrepdesign(designs$nested, "BRR", mse = TRUE),
  jackknife = as.svrepdesign(pairs, "JK1", mse = TRUE),
  stratified_jackknife = as.svrepdesign(designs$nested, "JKn", mse = TRUE),
  bootstrap = as.svrepdesign(designs$clusters, "subbootstrap", replicates = 12, mse = TRUE)
)
for (name in names(replicated)) {
  columns <- weights(replicated[[name]], "analysis")
  rows[paste0(name, seq_len(ncol(columns)))] <- round(columns, 5)
}

fit <- function(design, outcome = "y", treatment = "x") {
  model <- svyglm(reformulate(c(treatment, "z", "factor(group)"), outcome), design)
  c(estimate = coef(model)[[2]], standard_error = SE(model)[[2]])
}
pooled <- function(design) {
  fits <- sapply(paste0("pv", 1:5), fit, design = design)
  both <- mitools::MIcombine(as.list(fits[1, ]), as.list(fits[2, ]^2))
  c(coef(both), sqrt(vcov(both)))
}
answers <- rbind(
  t(sapply(c(designs, replicated), fit)),
  two_levels = fit(designs$clusters, treatment = "treated"),
  plausible_clusters = pooled(designs$clusters),
  plausible_fay = pooled(replicated$fay)
)
write.csv(rows, "rows.csv", row.names = FALSE, quote = FALSE)
write.csv(data.frame(case = rownames(answers), answers), "answers.csv", row.names = FALSE, quote = FALSE)
print(packageVersion("survey"))
