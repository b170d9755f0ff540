(* Runs each test of the programs in the folder given as argument, in a process of its own, and reports it to the
   grader. The run line makes stdout the log. *)

#use "gabarito_ocaml_text.ml";;

type result = Passed | Skipped | Failed of string * string

(* [judge] gets the exit status, and all that was printed. *)
type test = { name : string; words : string list; judge : int -> string -> result }

let most_kept = 1 lsl 20
let wanted = lines (read (Sys.getenv "GABARITO_TESTS"))
let one_line text = String.trim (Str.global_replace (Str.regexp "[ \t\r\n]+") " " text)

let tell ?(summary = "") ?(details = "") event name =
  Printf.printf "%s\t%s\t%s\n" event name (one_line summary);
  List.iteri (fun index line -> if index < 60 then Printf.printf "say\t%s\n" line) (lines details);
  flush stdout

let after pattern text =
  match Str.search_forward (Str.regexp pattern) text 0 with
  | _ -> Str.string_after text (Str.match_end ())
  | exception Not_found -> text

(* How it ended, its stdout once the student's modules had loaded, and its stderr. Of each, the end is kept. *)
let execute program folder words =
  let create () =
    let path = Filename.temp_file "test" ".log" in
    (path, Unix.openfile path [ O_WRONLY; O_CLOEXEC ] 0)
  in
  let (out, stdout), (err, stderr), home = (create (), create (), Sys.getcwd ()) in
  Sys.chdir folder;
  let process = Unix.create_process program (Array.of_list (program :: words)) Unix.stdin stdout stderr in
  Sys.chdir home;
  List.iter Unix.close [ stdout; stderr ];
  let _, status = Unix.waitpid [] process in
  let output, errors = (read out, read err) in
  List.iter Sys.remove [ out; err ];
  let kept text = Str.last_chars text (min most_kept (String.length text)) in
  (* However it ended so, no test has run. *)
  let status = if status = Unix.WEXITED 0 && not (has loaded_words output) then Unix.WEXITED early_exit_status else status in
  (status, after (loaded_words ^ "\n") (kept output), kept errors)

(* Without the frames of the framework, and where its logs are. *)
let without_noise said =
  let noise = "\\(Raised\\|Re-raised\\|Called\\).*\\(OUnit\\|Alcotest\\|Stdlib\\)\\|oUnit-.*\\.log\\|(in the log)\\|^Logs \\(written\\|saved\\)" in
  List.filter (fun line -> not (has noise line) && one_line line <> "") (lines said)

let failure said =
  let told = without_noise said in
  let reasons = List.filter (fun line -> not (has "^\\(Raised\\|Re-raised\\|Called\\|File \"\\|ASSERT\\)" line)) told in
  Failed (String.concat " " reasons, String.concat "\n" told)

let before pattern text = match Str.bounded_split_delim (Str.regexp pattern) text 2 with first :: _ -> first | [] -> ""

(* OUnit numbers each test within its list. The numbers are in a name only where they must be, so that a new test
   renames no other. *)
let ounit_tests listing =
  let paths = lines listing in
  let plain path = Str.global_replace (Str.regexp "\\(^\\|:\\)[0-9]+:") "\\1" path in
  let is_unique path = List.length (List.filter (fun other -> plain other = plain path) paths) = 1 in
  let judge status said =
    if status <> 0 then failure (said |> after "^=====*\n\\(Error\\|Failure\\): .*\n" |> before "^-----*$")
    else if has "^OK: Cases: \\([0-9]+\\) Skip: \\1$" said then Skipped
    else if has "^OK" said then Passed
    else Failed ("", said)
  in
  List.map (fun path -> { name = (if is_unique path then plain path else path); words = [ "-only-test"; path ]; judge }) paths

let alcotest_tests listing =
  let judge status said =
    if status <> 0 then failure (said |> after "^└.*\n" |> before "^ *──")
    else if has "Test Successful in .* 1 test run" said then Passed
    else if has " 0 tests? run" said then Skipped
    else Failed ("", said)
  in
  let test line =
    match Str.bounded_full_split (Str.regexp "   +[0-9]+   ") line 2 with
    | [ Text group; Delim number; Text description ] ->
        let pattern = Str.global_replace (Str.regexp "[][\\\\^$.|?*+(){}]") "\\\\\\0" group in
        let words = [ "test"; "^" ^ pattern ^ "$"; String.trim number; "--color=never"; "--verbose"; "-o"; Filename.get_temp_dir_name () ] in
        Some { name = group ^ "/" ^ Str.global_replace (Str.regexp "\\.$") "" description; words; judge }
    | _ -> None
  in
  List.filter_map test (lines listing)

(* As under dune, it must also print what is in the `.expected` file beside it, if there is one. *)
let plain_test source =
  let expected = Filename.remove_extension source ^ ".expected" in
  let judge status said =
    if status <> 0 then failure (after "Fatal error: " said)
    else if Sys.file_exists expected && said <> read expected then Failed ("", said)
    else Passed
  in
  { name = Filename.(remove_extension (basename source)); words = []; judge }

(* With no result, the grader names the signal, or says that the program ended in the middle of the test. *)
let end_as status errors =
  prerr_string errors;
  flush stderr;
  (match status with Unix.WSIGNALED signal -> (try Sys.set_signal signal Signal_default with _ -> ()); Unix.kill (Unix.getpid ()) signal | _ -> ());
  exit 1

let run_test run name test =
  tell "start" name;
  let status, output, errors = run test.words in
  let gap = find (Str.quote gap_words ^ "\\(.*\\)") 1 errors in
  match (status, gap) with
  | _, Some [ why ] -> (
      match find "^Unbound value \\([A-Za-z0-9_']+\\)$" 1 why with
      | Some [ missing ] -> tell "missing" name ~summary:missing
      | _ -> tell "fail" name ~summary:why)
  | Unix.WEXITED code, _ when code <> early_exit_status -> (
      match test.judge code (if code = 0 then output else output ^ errors) with
      | Passed -> tell "pass" name
      | Skipped -> tell "skip" name
      | Failed (summary, details) -> tell "fail" name ~summary ~details)
  | _ -> end_as status errors

let times_named = Hashtbl.create 64

let run_program ~is_alone index entry =
  let program = Filename.concat Sys.argv.(1) (string_of_int index) in
  let kind, source = Scanf.sscanf entry "%s %s@\n" (fun kind source -> (kind, source)) in
  let run = execute program (Filename.dirname source) in
  let note said = tell "note" "" ~summary:(after "^\\(Fatal error\\|Error\\): " said) ~details:said; [] in
  let found_by words read = match run words with WEXITED 0, listing, _ -> read listing | _, _, errors -> note errors in
  let tests =
    match kind with
    | "ounit" -> found_by [ "-list-test" ] ounit_tests
    | "alcotest" -> found_by [ "list"; "--color=never" ] alcotest_tests
    | "plain" -> [ plain_test source ]
    | _ -> note (read program)
  in
  let run_if_wanted test =
    let within = if is_alone || kind = "plain" then "" else Filename.(remove_extension (basename source)) ^ "/" in
    let name = within ^ one_line test.name in
    Hashtbl.add times_named name ();
    let count = List.length (Hashtbl.find_all times_named name) in
    let name = if count = 1 then name else Printf.sprintf "%s (%d)" name count in
    if wanted = [] || List.mem name wanted then run_test run name test
  in
  List.iter run_if_wanted tests

let () =
  let entries = lines (read (Filename.concat Sys.argv.(1) "programs")) in
  List.iteri (run_program ~is_alone:(List.length entries = 1)) entries
