#lang racket/base
;; Runs rackunit files as `raco test` would. Arguments: a folder, and the files in it.

(require rackunit "rackunit/text-ui.rkt")

(define (module-to-run file)
  (or (for/first ([name '(test main)] #:when (module-declared? `(submod ,file ,name) #t))
        `(submod ,file ,name))
      file))

(define arguments (vector->list (current-command-line-arguments)))

(parameterize ([current-check-around (lambda (check) (run-one '() #f check) (void))]
               [current-test-case-around (lambda (body) (run-one '() (current-test-name) body) (void))]
               [current-command-line-arguments (vector)])
  (for ([name (cdr arguments)])
    (with-handlers ([exn:fail? (lambda (error) (tell-error "note" "" error))])
      (dynamic-require (module-to-run (build-path (car arguments) name)) #f))))
