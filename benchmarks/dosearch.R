# Reads a case a line (graph, query and data, apart by tabs); writes CPU seconds and the formula.
suppressMessages(library(dosearch))
arguments <- commandArgs(trailingOnly = TRUE)
control <- list(
  heuristic = as.logical(arguments[1]),
  time_limit = as.numeric(arguments[2]) / 3600,
  warn = FALSE
)
invisible(dosearch("p(x,y)", "p(y|do(x))", "x -> y", control = control))
for (line in readLines(file("stdin"))) {
  parts <- gsub("; ", "\n", strsplit(line, "\t")[[1]])
  spent <- system.time(found <- dosearch(parts[3], parts[2], parts[1], control = control))
  formula <- if (found$identifiable) found$formula else ""
  cat(spent[["user.self"]] + spent[["sys.self"]], "\t", spent[["elapsed"]], "\t", formula, "\n", sep = "")
}
