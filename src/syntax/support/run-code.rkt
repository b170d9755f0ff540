#lang racket/base
;; Runs the code in the file `input` with the definitions of the student's module, which is the first argument.

(require "quietly.rkt")

(define arguments (vector->list (current-command-line-arguments)))
(define student (path->complete-path (car arguments)))

(define forms
  (call-with-input-file "input"
    (lambda (port)
      (port-count-lines! port)
      (for/list ([form (in-port (lambda (port) (read-syntax "input" port)) port)]) form))))

(define (head-of form)
  (define parts (syntax-e form))
  (and (pair? parts) (identifier? (car parts)) (symbol->string (syntax-e (car parts)))))

(define (symbols-in datum)
  (cond [(symbol? datum) (list datum)]
        [(pair? datum) (append (symbols-in (car datum)) (symbols-in (cdr datum)))]
        [else '()]))

(define (is-bound? name) (identifier-binding (namespace-symbol->identifier name)))

;; A case may use all of `racket`, even where the student's language has less.
(define (import-what-is-lacking)
  (for ([name (symbols-in (map syntax->datum forms))] #:unless (is-bound? name))
    (with-handlers ([exn:fail? void])
      (namespace-require `(only racket ,name)))))

;; As a module prints its expressions.
(define (printed form)
  (if (regexp-match? #rx"^(define|struct$|match-define)" (or (head-of form) ""))
      (namespace-syntax-introduce form)
      #`(call-with-values (lambda () #,(namespace-syntax-introduce form))
                          (lambda results (for-each (current-print) results)))))

(define (is-require? form) (equal? (head-of form) "require"))

;; What the module prints or reads by itself is no part of the case. Few trials fail on a 1, and most on no input.
(define (load-as-it-is)
  (quietly (lambda () (dynamic-require student #f) (module->namespace student))
           #"1\n1\n1\n1\n1\n1\n1\n1\n"
           (lambda (raised) #f)))

(define (from-here part)
  (simplify-path (build-path (variable-reference->module-source (#%variable-reference)) 'up part) #f))

(define (load-form-by-form)
  ((dynamic-require (from-here "form-by-form.rkt") 'load-student) student (path->string (from-here 'up))))

(define (is-own? name)
  (define binding (is-bound? name))
  (define source (and binding (resolved-module-path-name (module-path-index-resolve (car binding)))))
  (and (path? source) (regexp-match? (regexp-quote (path->string (from-here 'up))) source)))

;; Those that the case uses too.
(define (names-in variable)
  (define used (symbols-in (map syntax->datum forms)))
  (filter (lambda (name) (memq name used)) (map string->symbol (regexp-match* #rx"[^\n]+" (or (getenv variable) "")))))

;; The library's function does not stand in for one that the reference defines.
(define (hide-library)
  (for ([name (names-in "GABARITO_ASKED")] #:when (is-bound? name) #:unless (is-own? name))
    (eval `(,#'define-values (,name) ,(lambda arguments (error name "undefined;\n the program does not define it"))))))

(define (is-in-library? name)
  (with-handlers ([exn:fail? (lambda (error) #f)]) (dynamic-require 'racket name)))

;; Nor does a helper of the student's stand in for the library's.
(define (library-over-helpers)
  (for/list ([name (names-in "GABARITO_HELPERS")] #:when (is-in-library? name))
    #`[#,(namespace-symbol->identifier name) (dynamic-require 'racket '#,name)]))

(parameterize ([current-namespace (or (load-as-it-is) (load-form-by-form))]
               [current-command-line-arguments (list->vector (cdr arguments))]
               [error-print-context-length 0])
  (for ([form forms] #:when (is-require? form)) (eval form))
  (import-what-is-lacking)
  (hide-library)
  ;; In a scope of its own, so that the case may define a name that the student has too.
  (eval-syntax #`(let #,(library-over-helpers)
                   #,@(for/list ([form forms] #:unless (is-require? form)) (printed form))
                   (void))))
