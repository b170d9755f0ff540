#lang racket/base
;; Fits a file of tests to a program that lacks a name, does not provide it, or provides one too many.

(require (for-syntax racket/base) "form-by-form.rkt" "rackunit/text-ui.rkt")

(provide fitting-loader)

(define (symbols-in datum)
  (cond [(symbol? datum) (list datum)]
        [(pair? datum) (append (symbols-in (car datum)) (symbols-in (cdr datum)))]
        [else '()]))

;; The student's own definition, which need not be provided.
(define (look-up name students)
  (define (is-defined-in? path)
    (parameterize ([current-namespace (module->namespace path)])
      (define binding (identifier-binding (namespace-symbol->identifier name)))
      (and binding (equal? path (resolved-module-path-name (module-path-index-resolve (car binding)))))))
  (define home (for/first ([path students] #:when (and (module-declared? path) (is-defined-in? path))) path))
  (unless home (raise-missing name))
  (define (evaluate form) (eval form (module->namespace home)))
  ;; In the teaching languages, a function's name can only be called.
  (define (call . arguments) (evaluate (cons name (for/list ([argument arguments]) #`(#%plain-app '#,(lambda () argument))))))
  (with-handlers ([exn:fail:syntax? (lambda (error) call)]) (evaluate name)))

(define (stand-in name students context)
  (define namespace (current-namespace))
  (define found #f)
  (define (value)
    (unless found (set! found (parameterize ([current-namespace namespace]) (look-up name students))))
    found)
  (define (transform use)
    (syntax-case use ()
      [(_ . arguments) #`((#%plain-app '#,value) . arguments)]
      [_ #`(#%plain-app '#,value)]))
  #`(define-syntaxes (#,(datum->syntax context name)) '#,transform))

;; `module` with a stand-in for each of `lacking`, and with no import of those or of `unwanted` from the student.
(define (fitted module lacking unwanted students)
  (define (is-students? spec)
    (and (string? spec) (member (simplify-path (path->complete-path spec (current-load-relative-directory))) students)))
  (define (fit-spec spec)
    (define datum (syntax->datum spec))
    (cond [(is-students? datum)
           (define names (filter (lambda (name) (memq name (exports-of (car (is-students? datum))))) unwanted))
           (datum->syntax spec `(except-in ,spec ,@names) spec)]
          [(and (list? datum) (eq? (car datum) 'only-in) (is-students? (cadr datum)))
           (datum->syntax spec (remq* lacking datum) spec)]
          [else spec]))
  (define (fit form)
    (define parts (syntax->list form))
    (define (remade change) (datum->syntax form (cons (car parts) (map change (cdr parts))) form form))
    (case (and (pair? parts) (syntax-e (car parts)))
      [(require) (remade fit-spec)]
      [(module+ module* begin) (remade fit)]
      [else form]))
  ;; With a scope of its own, the module's imports do not reach the forms that are added to it.
  (syntax-case ((make-syntax-introducer) module) ()
    [(head name language (begin form ...))
     (eq? (syntax-e #'begin) '#%module-begin)
     (let* ([forms (map fit (syntax->list #'(form ...)))]
            [stand-ins (for/list ([name lacking] #:unless (defines? forms name)) (stand-in name students #'language))])
       (define body (append (list #'begin) stand-ins forms))
       (datum->syntax #'language (list #'head #'name #'language body) module module))]
    [_ module]))

(define (defines? forms name)
  (for/or ([form (map syntax->datum forms)])
    (and (pair? form) (eq? (car form) 'define) (eq? name (car (symbols-in (cdr form)))))))

;; Each complaint of the compiler's names one more thing to fit.
(define (expand-fitted module lacking unwanted students)
  (define (again error)
    (define (named pattern known)
      (define found (regexp-match pattern (exn-message error)))
      (define word (and found (for/or ([group (cdr found)]) group)))
      (and word (not (memq (string->symbol word) known)) (cons (string->symbol word) known)))
    (cond [(named #px"(\\S+): unbound identifier|identifier `(\\S+)' not included" lacking)
           => (lambda (more) (expand-fitted module more unwanted students))]
          [(named #px"(?:already required|imported twice).*?\n\\s*at: (\\S+)" unwanted)
           => (lambda (more) (expand-fitted module lacking more students))]
          [else (raise error)]))
  (with-handlers ([exn:fail:syntax? again])
    (expand (fitted module lacking unwanted students))))

(define (try-teachers action otherwise)
  (with-handlers ([(lambda (raised) #t) (lambda (raised) (tell-error "note" "" raised) (otherwise raised))])
    (action)))

;; For `current-load/use-compiled`. `tests` and `students` are paths.
(define (fitting-loader tests students asked helpers)
  (define (teachers-form module)
    (define plain (expand-fitted module '() helpers students))
    ;; Only now are the student's modules declared. A name of the library's compiles though they lack it.
    (define offered (apply append (map exports-of (filter module-declared? students))))
    (define lacking (remq* offered asked))
    (form-by-form (if (null? lacking) plain (expand-fitted module lacking helpers students)) try-teachers))
  (changing-loader
   (lambda (path) (cond [(member path tests) teachers-form] [(member path students) students-form] [else #f]))))
