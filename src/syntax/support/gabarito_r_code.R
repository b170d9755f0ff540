# Runs the code in the file `input`, with the definitions of the student's file in scope. Its values print.

local(envir = new.env(parent = baseenv()), {
  words <- commandArgs(trailingOnly = TRUE)
  sys.source(file.path(words[1], "gabarito_r_load.R"), environment())
  code <- parse("input", keep.source = FALSE, encoding = "UTF-8")
  stand_in_for_base(function(file) is_loading)
  load_definitions(words[2])
  for (statement in code) {
    result <- withVisible(eval(statement, globalenv()))
    if (result$visible) eval(quote(print(value)), result, globalenv())
  }
})
