#lang racket/base
;; Runs the code in the file `input` with the definitions of the student's module, which is the first argument.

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

;; A case may use all of `racket`, even where the student's language has less.
(define (import-what-is-lacking)
  (define (is-bound? name) (identifier-binding (namespace-symbol->identifier name)))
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
(parameterize ([current-output-port (open-output-bytes)]
               [current-input-port (open-input-bytes #"1\n1\n1\n1\n1\n1\n1\n1\n")])
  (dynamic-require student #f))

(parameterize ([current-namespace (module->namespace student)]
               [current-command-line-arguments (list->vector (cdr arguments))]
               [error-print-context-length 0])
  (for ([form forms] #:when (is-require? form)) (eval form))
  (import-what-is-lacking)
  ;; In a scope of its own, so that the case may define a name that the student has too.
  (eval-syntax #`(let () #,@(for/list ([form forms] #:unless (is-require? form)) (printed form)) (void))))
