#lang racket/base
;; Stands for rackunit's own `run-tests`, and reports each test to the grader.

(require rackunit (only-in rackunit/private/format display-test-failure/error) ffi/unsafe/port)

(provide run-tests run-one run-planted runs-tests? forget-tests tell-error raise-missing exports-of)

(define log (unsafe-file-descriptor->port 3 'log '(write)))
(define wanted
  (call-with-input-file (getenv "GABARITO_TESTS")
    (lambda (port) (for/hash ([name (in-lines port)]) (values name #t)))))
(define times-seen (make-hash))
;; Not while the student's files load, since those tests are their own.
(define runs-tests? (make-parameter #t))
;; The test that is running.
(define running (make-parameter #f))

(define (forget-tests) (hash-clear! times-seen))

(define (exports-of path)
  (module-declared? path #t)
  (define-values (variables macros) (module->exports path))
  (for*/list ([phase (append variables macros)] #:when (eqv? (car phase) 0) [export (cdr phase)]) (car export)))

;; The test fails even if it expected an error.
(define (raise-missing name)
  (when (running) (tell "missing" (running) (symbol->string name)))
  (error name "undefined"))

(define (run-planted)
  (define has-passed
    (with-handlers ([exn:test:check? (lambda (error) #f)])
      (parameterize ([current-check-around (lambda (check) (check))]) (check-equal? 1 2) #t)))
  (tell (if has-passed "pass" "fail") "(must fail)"))

(define (one-line text) (regexp-replace* #px"\\s+" text " "))

(define (tell event name [summary ""] [details ""])
  (fprintf log "~a\t~a\t~a\n" event name (one-line summary))
  (for ([line (in-lines (open-input-string details))] #:unless (regexp-match? #rx"^-*$" line))
    (fprintf log "say\t~a\n" line))
  (flush-output log))

(define (tell-error event name error)
  (define text (open-output-string))
  (parameterize ([current-error-port text] [current-output-port text] [error-print-context-length 0])
    (display-test-failure/error error))
  (define details (get-output-string text))
  (define compared (regexp-match* #px"(?m:^(?:message|actual|expected):.*$)" details))
  (tell event name (if (null? compared) (if (exn? error) (exn-message error) "") (joined compared "; ")) details))

(define (joined parts separator)
  (for/fold ([whole (car parts)]) ([part (cdr parts)]) (string-append whole separator part)))

;; A test with no name, or with one already used, is told by its place among its like.
(define (unique-name suites name)
  (define path (one-line (joined (reverse (cons (or name "check") suites)) "/")))
  (hash-update! times-seen path add1 0)
  (define count (hash-ref times-seen path))
  (cond [(not name) (format "~a ~a" path count)]
        [(> count 1) (format "~a (~a)" path count)]
        [else path]))

;; Returns whether it failed. The checks inside are no tests of their own.
(define (run-one suites own-name action)
  (define name (unique-name suites own-name))
  (and (or (hash-empty? wanted) (hash-ref wanted name #f))
       (with-handlers ([(lambda (raised) #t) (lambda (error) (tell-error "fail" name error) #t)])
         (tell "start" name)
         (parameterize ([current-check-around (lambda (check) (check))]
                        [current-test-case-around (lambda (body) (body))]
                        [current-check-handler raise]
                        [running name])
           (action))
         (tell "pass" name)
         #f)))

(define (run-tests test [verbosity 'normal])
  (define failures 0)
  (when (runs-tests?)
    (foldts-test-suite
     (lambda (suite name before after suites) (before) (cons name suites))
     (lambda (suite name before after suites inner) (after) suites)
     (lambda (case name action suites)
       (when (run-one suites name action) (set! failures (add1 failures)))
       suites)
     '()
     test))
  failures)
