(* Edits a student's file so that it loads for its definitions: a statement at its top level that fails or exits is
   given up. No line moves. *)

#use "gabarito_ocaml_text.ml";;
#directory "+compiler-libs";;
#load "ocamlcommon.cma";;

let span (place : Location.t) = (place.loc_start.pos_cnum, place.loc_end.pos_cnum)

(* The expressions that are there only for what they do. *)
let statements text =
  let binds_nothing (binding : Parsetree.value_binding) =
    let start, stop = span binding.pvb_pat.ppat_loc in
    List.mem (String.sub text start (stop - start)) [ "()"; "_" ]
  in
  let of_item (item : Parsetree.structure_item) =
    match item.pstr_desc with
    | Pstr_eval (expression, _) -> [ expression ]
    | Pstr_value (_, bindings) -> List.map (fun (own : Parsetree.value_binding) -> own.pvb_expr) (List.filter binds_nothing bindings)
    | _ -> []
  in
  (* The compiler has better words for a file that does not parse. *)
  try List.concat_map of_item (Parse.implementation (Lexing.from_string text)) with _ -> []

(* Both are OCaml: [around] is a function that runs a statement, and [status] what a later [exit status] ends with. *)
let make_loadable ~around ~status path =
  let text = Str.global_replace (Str.regexp "\\b\\(Stdlib\\.\\|Pervasives\\.\\)+exit\\b") "exit" (read path) in
  let wrap (statement : Parsetree.expression) text =
    let start, stop = span statement.pexp_loc in
    splice (splice text stop stop "))") start start "(gabarito_load (fun () -> "
  in
  (* For every other way to name it, such as an alias of the module. *)
  let own_library = "let gabarito_exit = exit module Stdlib = struct include Stdlib let exit = gabarito_exit end" in
  let library = if has "\\bStdlib\\b" text then own_library else "" in
  let prelude =
    Printf.sprintf
      "open struct let gabarito_loading = ref false \
       let exit (status : int) = ignore status; if !gabarito_loading then raise Exit else exit (%s) \
       let gabarito_load statement = gabarito_loading := true; \
       (%s) (fun () -> try ignore (statement ()) with _ -> ()); gabarito_loading := false %s end;;\n# 1 \"%s\"\n"
      status around library path
  in
  write path (prelude ^ List.fold_right wrap (statements text) text)
