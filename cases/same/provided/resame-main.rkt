#lang racket/base
;; Starts a solution: racket resame-main.rkt FILE
;; resame.rkt may provide `main`, which takes the file's name, or be a whole program.

(require (only-in "resame.rkt"))

(define solution
  (let-values ([(folder _name _is-folder)
                (split-path (variable-reference->module-source (#%variable-reference)))])
    (build-path folder "resame.rkt")))

(define main-submodule `(submod ,solution main))
(define has-printed? (positive? (file-position (current-output-port))))

(cond
  [(module-declared? main-submodule #t) (dynamic-require main-submodule #f)]
  [has-printed? (void)]
  [else
   (define main (dynamic-require solution 'main (lambda () void)))
   (void (main (vector-ref (current-command-line-arguments) 0)))])
