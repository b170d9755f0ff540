#lang racket/base
;; Runs rackunit files as `raco test` would. Arguments: a folder, and the files in it.

(require rackunit "quietly.rkt" "rackunit/text-ui.rkt")

(define arguments (vector->list (current-command-line-arguments)))
(define (listed variable) (regexp-match* #rx"[^\n]+" (or (getenv variable) "")))
(define (in-folder name) (simplify-path (build-path (car arguments) name)))
(define tests (map in-folder (cdr arguments)))
(define students (map in-folder (listed "GABARITO_OWN_FILES")))

(define (module-to-run file)
  (or (for/first ([name '(test main)] #:when (module-declared? `(submod ,file ,name) #t))
        `(submod ,file ,name))
      file))

;; Those that the tests import. They load first, so that their own checks are not taken for the teacher's.
(define (load-students)
  (for-each module-to-run tests)
  (define declared (filter module-declared? students))
  ;; Tests may also ask for its functions as they run.
  (define is-asked-for (and (null? declared) (pair? (listed "GABARITO_ASKED"))))
  (define imported (if is-asked-for (map in-folder (listed "GABARITO_MAIN")) declared))
  (parameterize ([current-check-around void] [current-test-case-around void] [runs-tests? #f])
    (for ([path imported]) (dynamic-require path #f)))
  imported)

(define (run-file file)
  (parameterize ([current-check-around (lambda (check) (run-one '() #f check) (void))]
                 [current-test-case-around (lambda (body) (run-one '() (current-test-name) body) (void))])
    (dynamic-require (module-to-run file) #f)))

(define (names-in variable) (map string->symbol (listed variable)))

;; Returns whether all went as it would with the reference.
(define (run-as-they-are)
  (define imported (quietly load-students #"" (lambda (raised) #f)))
  (define offered (apply append (map exports-of (or imported '()))))
  (and imported
       (or (null? imported) (andmap (lambda (name) (memq name offered)) (names-in "GABARITO_ASKED")))
       (not (ormap (lambda (name) (memq name offered)) (names-in "GABARITO_HELPERS")))
       (with-handlers ([(lambda (raised) #t) (lambda (raised) #f)])
         (for-each run-file tests)
         #t)))

(define (run-fitted)
  (define here (variable-reference->module-source (#%variable-reference)))
  (define fitting-loader (dynamic-require (simplify-path (build-path here 'up "fit-tests.rkt") #f) 'fitting-loader))
  (define namespace (make-base-empty-namespace))
  (for ([module '(rackunit rackunit/text-ui)]) (namespace-attach-module (current-namespace) module namespace))
  (forget-tests)
  (parameterize ([current-namespace namespace]
                 [current-load/use-compiled
                  (fitting-loader tests students (names-in "GABARITO_ASKED") (names-in "GABARITO_HELPERS"))])
    (for ([step (cons load-students (for/list ([file tests]) (lambda () (run-file file))))])
      (with-handlers ([exn:fail? (lambda (error) (tell-error "note" "" error))])
        (step)))))

(parameterize ([current-command-line-arguments (vector)])
  (unless (run-as-they-are) (run-fitted))
  (run-planted))
