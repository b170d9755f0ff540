:- use_module(library(clpfd)).
:- initialization(principal, main).
soma([], 0).
soma([H|T], S) :- soma(T, R), number_string(X, H), S #= R + X.
principal :- read_line_to_string(user_input, _), read_line_to_string(user_input, L),
    split_string(L, " ", "", Ws), soma(Ws, S), writeln(S).
