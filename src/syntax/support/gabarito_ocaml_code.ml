(* Makes the files given as arguments ready for the code of a case. What they print as they load is part of none. *)

#use "gabarito_ocaml_load.ml";;

let silently =
  "fun run -> let real = Unix.dup Unix.stdout and nowhere = Unix.openfile \"/dev/null\" [ Unix.O_WRONLY ] 0 in \
   Unix.dup2 nowhere Unix.stdout; run (); flush stdout; Unix.dup2 real Unix.stdout; Unix.close real; Unix.close nowhere"

let () = List.iter (make_loadable ~around:silently ~status:"status") (List.tl (Array.to_list Sys.argv))
