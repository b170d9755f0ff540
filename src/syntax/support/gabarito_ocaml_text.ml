(* Files and text, for the grader's other OCaml scripts. *)

#directory "+str";;
#load "str.cma";;
#directory "+unix";;
#load "unix.cma";;

let read path =
  let channel = open_in_bin path in
  let text = really_input_string channel (in_channel_length channel) in
  close_in channel;
  text

let write path text =
  let channel = open_out_bin path in
  output_string channel text;
  close_out channel

let lines text = List.filter (( <> ) "") (String.split_on_char '\n' text)
let listed variable = lines (Option.value ~default:"" (Sys.getenv_opt variable))

(* The groups of the first match, from the first on. *)
let find pattern count text =
  match Str.search_forward (Str.regexp pattern) text 0 with
  | _ -> Some (List.init count (fun index -> try Str.matched_group (index + 1) text with Not_found -> ""))
  | exception Not_found -> None

let has pattern text = find pattern 0 text <> None

(* With [added] in place of what lies from [start] to [stop]. *)
let splice text start stop added = Str.string_before text start ^ added ^ Str.string_after text stop

(* A test program prints it once the student's modules have loaded. *)
let loaded_words = "gabarito: loaded"
let gap_words = "gabarito: stopped at a gap: "

(* With which a test program ends if the student's function calls [exit]. *)
let early_exit_status = 113
