# Loads a student's file for its definitions. A statement at its top level that fails, quits or runs tests is given
# up, and what it prints is part of nothing. The caller keeps these functions where `rm(list = ls())` cannot reach.

is_loading <- FALSE
own_tests <- c("test_that", "describe", "test_file", "test_dir", "install.packages")

called_name <- function(statement) {
  if (is.call(statement)) sub("^.*::", "", deparse(statement[[1]])[1]) else ""
}

load_definitions <- function(path, into = globalenv()) {
  statements <- parse(path, keep.source = FALSE, encoding = "UTF-8")
  was_loading <- is_loading
  depth <- sink.number()
  is_loading <<- TRUE
  sink(nullfile())
  on.exit({
    is_loading <<- was_loading
    while (sink.number() > depth) sink()
  })
  for (statement in statements) {
    if (called_name(statement) %in% own_tests) next
    # The grader reads there of a package that this machine lacks.
    tell_if_missing <- function(error) if (inherits(error, "packageNotFoundError")) message(conditionMessage(error))
    tryCatch(suppressWarnings(suppressMessages(eval(statement, into))), error = tell_if_missing)
  }
}

# `is_students` tells the files that are loaded so when they are sourced.
stand_in_for_base <- function(is_students) {
  home <- getwd()
  # The student's paths start from there, wherever the test that sources the file is.
  load_at_home <- function(file, into) {
    path <- normalizePath(file, mustWork = TRUE)
    away <- setwd(home)
    on.exit(setwd(away))
    load_definitions(path, into)
  }
  quit <- function(...) if (is_loading) stop("quit") else base::quit(...)
  source <- function(file, local = FALSE, ...) {
    into <- if (isTRUE(local)) parent.frame() else if (is.environment(local)) local else globalenv()
    if (is.character(file) && is_students(file)) load_at_home(file, into) else base::source(file, into, ...)
    invisible()
  }
  attach(list(quit = quit, q = quit, source = source), name = "gabarito", warn.conflicts = FALSE)
}
