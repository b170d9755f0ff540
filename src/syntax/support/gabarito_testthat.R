# Runs the testthat files given as arguments, and reports each test to the grader. The run line makes stdout the log.

local(envir = new.env(parent = baseenv()), {
  words <- commandArgs(trailingOnly = TRUE)
  sys.source(file.path(words[1], "gabarito_r_load.R"), environment())
  lines_of <- function(variable) strsplit(Sys.getenv(variable), "\n")[[1]]
  wanted <- readLines(Sys.getenv("GABARITO_TESTS"), encoding = "UTF-8")
  own_files <- basename(lines_of("GABARITO_OWN_FILES"))
  names_so_far <- character()
  results <- list()

  one_line <- function(text) trimws(gsub("\\s+", " ", paste(text, collapse = " ")))

  tell <- function(event, name, summary = "", details = character()) {
    while (sink.number() > 0) sink()
    said <- sprintf("say\t%s", unlist(strsplit(details, "\n")))
    writeLines(c("", paste(event, name, one_line(summary), sep = "\t"), said))
    flush(stdout())
    sink(nullfile())
  }

  called_in <- function(code) {
    if (!is.call(code)) return(character())
    own <- if (is.name(code[[1]])) as.character(code[[1]])
    unique(c(own, unlist(lapply(Filter(is.call, as.list(code)), called_in))))
  }

  # A test that expects an error must not pass because the function is missing. Gives what tells of calls to such.
  watch_missing <- function(code, scope) {
    watch <- new.env()
    called <- called_in(code)
    if (!any(c("expect_error", "expect_condition") %in% called)) return(watch)
    absent <- Filter(function(name) !exists(name, scope, mode = "function"), called)
    stand_in <- function(name) function(...) stop("could not find function \"", watch$missing <- name, "\"")
    attach(sapply(absent, stand_in, simplify = FALSE), name = "gabarito-missing", warn.conflicts = FALSE)
    watch
  }

  report <- function(name, missing) {
    failures <- Filter(function(result) inherits(result, c("expectation_failure", "expectation_error")), results)
    said <- vapply(failures, conditionMessage, "")
    unfound <- regmatches(said, regexec("could not find function \"([^\"]+)\"", said))
    missing <- c(missing, unlist(lapply(unfound, function(found) found[-1])))
    if (length(missing) > 0) {
      tell("missing", name, missing[1])
    } else if (length(failures) > 0) {
      tell("fail", name, said[1], said)
    } else {
      tell(if (any(vapply(results, inherits, TRUE, "expectation_skip"))) "skip" else "pass", name)
    }
  }

  run_test <- function(description, code, scope) {
    names_so_far <<- c(names_so_far, one_line(description))
    count <- sum(names_so_far == one_line(description))
    name <- if (count == 1) one_line(description) else sprintf("%s (%d)", one_line(description), count)
    if (length(wanted) > 0 && !name %in% wanted) return(invisible())
    tell("start", name)
    results <<- list()
    watch <- watch_missing(code, scope)
    eval(as.call(list(testthat::test_that, description, call("{", code))), scope)
    if ("gabarito-missing" %in% search()) detach("gabarito-missing")
    report(name, watch$missing)
  }

  # Above the student's definitions, so that none of those can stand in for one of testthat's that checks.
  framework <- new.env(parent = globalenv())
  checks <- grep("^(expect|fail$|succeed$|skip)", getNamespaceExports("testthat"), value = TRUE)
  for (name in checks) assign(name, getExportedValue("testthat", name), framework)
  framework$test_that <- function(desc, code) run_test(desc, substitute(code), parent.frame())
  framework$describe <- function(description, code) {
    scope <- new.env(parent = parent.frame())
    scope$it <- function(does, code = NULL) run_test(paste0(description, ": ", does), substitute(code), parent.frame())
    eval(substitute(code), scope)
  }

  # An error outside any test costs only the tests that need what it was to make.
  run_file <- function(path, scope) {
    text <- gsub("\\btestthat::(test_that|describe)\\b", "\\1", readLines(path, encoding = "UTF-8", warn = FALSE))
    home <- setwd(dirname(path))
    on.exit(setwd(home))
    for (statement in parse(text = text, keep.source = FALSE, encoding = "UTF-8")) {
      tryCatch(eval(statement, scope), error = function(error) tell("note", "", conditionMessage(error), conditionMessage(error)))
    }
  }

  suppressPackageStartupMessages(library(testthat))
  sink(nullfile())
  stand_in_for_base(function(file) basename(file) %in% own_files)
  home <- getwd()
  for (path in Filter(file.exists, lines_of("GABARITO_SOURCES"))) {
    if (basename(path) %in% own_files) load_definitions(path)
    setwd(home)
  }
  collect <- function(context, test, result) results <<- c(results, list(result))
  reporter <- R6::R6Class(inherit = testthat::Reporter, public = list(add_result = function(...) collect(...)), parent_env = environment())
  files <- words[-1]
  is_helper <- grepl("^(helper|setup)", basename(files))
  has_tests <- vapply(files, function(path) any(grepl("\\b(test_that|describe)\\s*\\(", readLines(path, warn = FALSE))), TRUE)
  shared <- new.env(parent = framework)
  testthat::with_reporter(reporter$new(), {
    for (path in files[is_helper]) run_file(path, shared)
    for (path in files[has_tests & !is_helper]) run_file(path, new.env(parent = shared))
  })
  invisible()
})
