#lang racket/base
;; Loads modules from their source so that a form which fails costs only itself. It is slow, so it is used only
;; after the usual way has failed.

(require syntax/modread "quietly.rkt")

(provide changing-loader form-by-form students-form load-student)

;; The value of a definition that failed. Using it raises the error.
(struct failed (raised))

(define (checked name value)
  (when (failed? value) ((giving-up) (failed-raised value)))
  (cond [(not (failed? value)) value]
        [(failed-raised value) => raise]
        [else (error name "has no value, since its definition reads the input or exits")]))

(define (head-of form)
  (syntax-case form () [(head . _) (identifier? #'head) (syntax-e #'head)] [_ #f]))

(define (mentions? datum symbol)
  (or (eq? datum symbol) (and (pair? datum) (or (mentions? (car datum) symbol) (mentions? (cdr datum) symbol)))))

;; The names that `form` defines, if that may fail.
(define (fallible-names form)
  (syntax-case form ()
    [(_ (name ...) value)
     (and (eq? (head-of form) 'define-values)
          (not (memq (head-of #'value) '(lambda #%plain-lambda case-lambda quote)))
          (not (mentions? (syntax->datum #'value) 'make-struct-type)))
     (syntax->list #'(name ...))]
    [_ '()]))

(define (with-checks form names)
  (define parts (syntax->list form))
  (define (keeping count)
    (define changed (for/list ([part parts] [place (in-naturals)]) (if (< place count) part (with-checks part names))))
    (datum->syntax form changed form form))
  (cond [(identifier? form)
         (if (member form names free-identifier=?) #`(#%plain-app '#,checked '#,(syntax-e form) #,form) form)]
        [(or (not parts) (memq (head-of form) '(quote quote-syntax #%variable-reference))) form]
        [(memq (head-of form) '(set! define-values)) (keeping 2)]
        [else (keeping 0)]))

;; `module` is fully expanded. `try` takes a form as a thunk, and what to call with the error if that fails.
(define (form-by-form module try [outer-names '()])
  (define (try-definition count action)
    (try action (lambda (raised) (apply values (for/list ([_ count]) (failed raised))))))
  (syntax-case module ()
    [(head name language (begin form ...))
     (let* ([forms (syntax->list #'(form ...))] [names (apply append outer-names (map fallible-names forms))])
       (define (guarded form)
         (case (head-of form)
           [(module module*) (form-by-form form try names)]
           [(#%require #%provide #%declare define-syntaxes begin-for-syntax) form]
           [(define-values)
            (define count (length (fallible-names form)))
            (syntax-case (with-checks form names) ()
              [(define ids value)
               (positive? count)
               #`(define ids (#%plain-app '#,try-definition '#,count (#%plain-lambda () value)))]
              [whole #'whole])]
           [else #`(#%plain-app '#,try (#%plain-lambda () #,(with-checks form names)) '#,void)]))
       (datum->syntax module (list #'head #'name #'language #`(begin #,@(map guarded forms))) module module))]))

(define (students-form module)
  (form-by-form (expand module) (lambda (action otherwise) (quietly action #"" otherwise))))

;; For `current-load/use-compiled`. `change-for` gives, for a path, what to make of its module, or #f for nothing.
(define (changing-loader change-for)
  (define usual (current-load/use-compiled))
  (lambda (path expected)
    (define change (change-for path))
    (define name (if (pair? expected) (car expected) expected))
    (define-values (folder _name _is-folder) (split-path path))
    (define (read-module port) (port-count-lines! port) (read-syntax path port))
    (cond [(not change) (usual path expected)]
          [name (define source
                  (with-module-reading-parameterization (lambda () (call-with-input-file path read-module))))
                (parameterize ([current-load-relative-directory folder])
                  (eval (change (check-module-form source name path))))])))

;; In a namespace of its own, which it returns. The student's modules are those in `folder` and below.
(define (load-student path folder)
  (define (is-students? other) (regexp-match? (string-append "^" (regexp-quote folder)) (path->string other)))
  (parameterize ([current-namespace (make-base-empty-namespace)]
                 [current-load/use-compiled
                  (changing-loader (lambda (other) (and (is-students? other) students-form)))])
    (dynamic-require path #f)
    (module->namespace path)))
