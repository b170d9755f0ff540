(* Builds each test program that the teacher's dune files name, and lists them in the folder given as argument. What
   does not fit the student's code becomes a gap, which costs only the tests that get to it. *)

#use "gabarito_ocaml_load.ml";;

(* Each costs a build, since the compiler stops at its first error. *)
let most_mends = 60
let is_ml path = Filename.check_suffix path ".ml"
let own_files = List.filter is_ml (listed "GABARITO_OWN_FILES")
let test_files = List.filter is_ml (listed "GABARITO_TEST_FILES")

let is_test_program path =
  let dune = Filename.concat (Filename.dirname path) "dune" and name = Filename.(remove_extension (basename path)) in
  let gap = "[ \t\r\n]" in
  let stanza = "(" ^ gap ^ "*\\(test\\|executable\\)s?" ^ gap ^ "\\([^()]\\|(\\([^()]\\|([^()]*)\\)*)\\)*" in
  Sys.file_exists dune && has (stanza ^ "(names?\\(" ^ gap ^ "[^()]*\\)?" ^ gap ^ Str.quote name ^ "[ \t\r\n)]") (read dune)

let programs = List.filter is_test_program test_files

let kind_of path =
  let text = read path in
  if has "\\brun_test_tt_main\\b" text then "ounit" else if has "\\bAlcotest" text then "alcotest" else "plain"

(* The run reads only what a test program prints after these words. *)
let say_when_loaded path =
  let say = Printf.sprintf "Stdlib.print_string \"\\n%s\\n\"" loaded_words in
  let runner = Str.regexp "\\b\\([A-Z][A-Za-z0-9_]*\\.\\)?run_test_tt_main\\b" in
  let marked text = "(" ^ say ^ "; " ^ Str.matched_string text ^ ")" in
  write path (if kind_of path = "ounit" then Str.global_substitute runner marked (read path) else "let () = " ^ say ^ ";; " ^ read path)

(* It ends the process, since a test may expect an exception. *)
let gap why = Printf.sprintf "(Stdlib.prerr_endline %S; Stdlib.exit 1)" ("\n" ^ gap_words ^ why)

let defined = Hashtbl.create 8

(* As a function that takes anything. It is done once for each name: a value of another kind fails where it is used. *)
let define path name ~is_first =
  let definition = Printf.sprintf "let %s _ = %s;; " name (gap ("Unbound value " ^ name)) in
  let is_new = not (Hashtbl.mem defined (path, name)) in
  Hashtbl.replace defined (path, name) ();
  if is_new then write path (if is_first then definition ^ read path else read path ^ "\n;; " ^ definition);
  is_new

let file_of_module name =
  List.find_opt (fun path -> String.capitalize_ascii Filename.(remove_extension (basename path)) = name) own_files

let cut path (first_line, last_line, start, stop) why =
  let text = read path in
  let rec start_of line at = if line = 1 then at else start_of (line - 1) (String.index_from text at '\n' + 1) in
  let start = start_of first_line 0 + start and stop = start_of last_line 0 + stop in
  let old = String.sub text start (stop - start) in
  write path (splice text start stop (gap why ^ String.make (last_line - first_line) '\n'));
  not (has gap_words old)

(* Whether the first error was mended. *)
let mend said =
  let place = "^File \"\\([^\"]+\\)\", lines? \\([0-9]+\\)-?\\([0-9]*\\)\\(, characters \\([0-9]+\\)-\\([0-9]+\\)\\)?:\n" in
  match find (place ^ "\\(\\([^EF\n].*\\)?\n\\)*Error: \\(.*\\(\n +.*\\)*\\)") 9 said with
  | Some [ path; first; last; _; start; stop; _; _; error ] -> (
      let error = Str.global_replace (Str.regexp "[ \n]+") " " error in
      let required = find "The value [`\"]\\([a-z_][A-Za-z0-9_']*\\)['\"] is required but not provided" 1 error in
      let unbound = find "^Unbound value \"?\\(\\([A-Za-z0-9_]+\\)\\.\\)*\\([a-z_][A-Za-z0-9_']*\\)" 3 error in
      let is_defined =
        match (required, unbound) with
        | Some [ name ], _ -> List.mem path own_files && define path name ~is_first:false
        | _ when not (List.mem path test_files) -> false
        | _, Some [ _; ""; name ] -> define path name ~is_first:true
        | _, Some [ _; within; name ] -> Option.fold ~none:false ~some:(fun own -> define own name ~is_first:false) (file_of_module within)
        | _ -> false
      in
      let span () = (int_of_string first, int_of_string (if last = "" then first else last), int_of_string start, int_of_string stop) in
      is_defined || (List.mem path test_files && start <> "" && not (has "^Syntax" error) && cut path (span ()) error))
  | _ -> false

let executable path = Filename.remove_extension path ^ ".exe"

(* What dune said, if it failed. *)
let build path =
  let words = [ "build"; "--root"; "."; "--profile"; "release"; "-j"; "1"; "./" ^ executable path ] in
  let log = Filename.temp_file "dune" ".log" in
  if Sys.command (Filename.quote_command "dune" words ~stdout:log ~stderr:log) = 0 then None else Some (read log)

let rec build_mending path mends =
  match build path with
  | Some said when mends < most_mends && (try mend said with Not_found | Invalid_argument _ -> false) ->
      Option.map (fun _ -> said) (build_mending path (mends + 1))
  | outcome -> outcome

(* The compiler quotes the lines as they were edited. *)
let as_written said = Str.global_replace (Str.regexp "(gabarito_load (fun () -> ") "" said

let give_up status said =
  prerr_string (as_written said);
  exit status

let lacks_library = has "^Error: Library \"[^\"]*\" not found"

(* Only the teacher's dune files name libraries, but code can make the compiler say anything. This empties all of it. *)
let lacks_library_without_code () =
  ignore (Sys.command "rm -rf _build; find . -type f -name '*.ml*' ! -path './.*' -exec cp /dev/null {} ';'");
  List.exists lacks_library (List.filter_map build programs)

let () =
  let folder = Sys.argv.(1) in
  if programs = [] then give_up 127 "no `dune` file among the suite's files names one of them as a test or an executable";
  if not (Sys.file_exists "dune-project") then write "dune-project" "(lang dune 2.0)\n";
  List.iter (make_loadable ~around:"fun run -> run ()" ~status:(string_of_int early_exit_status)) own_files;
  let kinds = List.map kind_of programs in
  List.iter say_when_loaded programs;
  let failures = List.map (fun path -> build_mending path 0) programs in
  let all_said = String.concat "" (List.filter_map Fun.id failures) in
  if lacks_library all_said then give_up (if lacks_library_without_code () then 127 else 1) all_said;
  if List.for_all Option.is_some failures then give_up 1 (Option.get (List.hd failures));
  Unix.mkdir folder 0o755;
  let entry index (path, (kind, failure)) =
    let place = Filename.concat folder (string_of_int index) in
    match failure with
    | None -> Sys.rename ("_build/default/" ^ executable path) place; kind ^ " " ^ path ^ "\n"
    | Some said -> write place (as_written said); "unbuilt " ^ path ^ "\n"
  in
  write (Filename.concat folder "programs") (String.concat "" (List.mapi entry (List.combine programs (List.combine kinds failures))));
  ignore (Sys.command "rm -rf _build")
