#lang racket/base
;; A Racket that is kept started, and forks for each run. src/sandbox/warm.rs describes the exchange.
;;
;; Its arguments are `run` or `build`, and the language to load. It stands in for `racket FILE`, or for
;; `racket -l- raco make FILE...`. A run that it cannot make as a plain start would ends with status 1.

(require (only-in '#%foreign ffi-lib ffi-obj ffi-call _int32 _int64 _bytes))

(define-values (REQUESTS ORDER RULESET LANDLOCK-RESTRICT-SELF NONBLOCK) (values 3 100 101 446 #o4000))

(define (c name . types) (ffi-call (ffi-obj name (ffi-lib #f)) types _int32))
(define-values (fork setsid close dup2 fchmod syscall end chdir)
  (values (c #"fork") (c #"setsid") (c #"close" _int32) (c #"dup2" _int32 _int32) (c #"fchmod" _int32 _int32)
          (c #"syscall" _int64 _int64 _int64) (c #"_exit" _int32) (c #"chdir" _bytes)))
(define-values (read-into write-from waitpid pipe2 epoll-create)
  (values (c #"read" _int32 _bytes _int64) (c #"write" _int32 _bytes _int64) (c #"waitpid" _int32 _bytes _int32)
          (c #"pipe2" _bytes _int32) (c #"epoll_create1" _int32)))

(define (must result) (when (negative? result) (end 1)))

;; Racket's scheduler keeps a pipe to itself and an epoll. Any other open file would be shared by every run.
(define-values (pipe-out pipe-in epoll)
  (let* ([open (for*/list ([number (in-range (+ REQUESTS 1) 64)]
                           [link (in-value (format "/proc/self/fd/~a" number))]
                           #:when (link-exists? link))
                 (cons number (substring (path->string (resolve-path link)) 0 4)))])
    (unless (equal? (map cdr open) '("pipe" "pipe" "anon")) (end 1))
    (apply values (map car open))))

(define (move from to) (must (dup2 from to)) (close from))

(define (renew-scheduler)
  (define ends (make-bytes 8))
  (must (pipe2 ends NONBLOCK))
  (move (integer-bytes->integer ends #t (system-big-endian?) 0 4) pipe-out)
  (move (integer-bytes->integer ends #t (system-big-endian?) 4 8) pipe-in)
  (move (epoll-create 0) epoll))

;; Returns only in a run's own process.
(define (wait-to-be-forked)
  (define buffer (make-bytes 4))
  (write-from 1 #"0\0" 2)
  (let next ()
    (unless (= 1 (read-into REQUESTS buffer 1)) (end 0))
    (define middle (fork))
    (cond [(zero? middle) (let ([run (fork)]) (unless (zero? run) (end (if (negative? run) 1 0))))]
          [else (must middle)
                (must (waitpid middle buffer 0))
                (write-from 1 (if (equal? buffer #"\0\0\0\0") #"0\0" #"1\0") 2)
                (next)])))

(define (read-order)
  (define chunk (make-bytes 4096))
  (let more ([parts '()])
    (define size (read-into ORDER chunk (bytes-length chunk)))
    (if (positive? size)
        (more (cons (subbytes chunk 0 size) parts))
        (regexp-match* #rx#"([^\0]*)\0" (apply bytes-append (reverse parts)) #:match-select cadr))))

(define (set-variable variable)
  (define-values (name value) (apply values (cdr (regexp-match #rx#"^([^=]*)=(.*)$" variable))))
  (unless (equal? value (environment-variables-ref (current-environment-variables) name))
    ;; Racket may have read any other as it started.
    (unless (regexp-match? #rx#"^(HOME$|GABARITO_)" name) (end 1))
    (environment-variables-set! (current-environment-variables) name value)))

;; The shell that started us set these.
(for ([name '(#"PWD" #"OLDPWD" #"SHLVL" #"_")]) (environment-variables-set! (current-environment-variables) name #f))

;; Returns the arguments of the run's command.
(define (enter-run)
  (must (setsid))
  (renew-scheduler)
  (close REQUESTS)
  (must (fchmod -1 0))
  (must (syscall LANDLOCK-RESTRICT-SELF RULESET 0))
  (close RULESET)
  (define words (read-order))
  (close ORDER)
  (must (chdir (bytes-append (car words) #"\0")))
  (current-directory (bytes->path (car words)))
  (current-directory-for-user (current-directory))
  (random-seed (modulo (current-milliseconds) 2147483647))
  (let next ([words (cdr words)])
    (cond [(equal? (car words) #"") (map bytes->string/utf-8 (cddr words))]
          [else (set-variable (car words)) (next (cdr words))])))

(define (run-submodule program name)
  (when (module-declared? `(submod ,program ,name) #t) (dynamic-require `(submod ,program ,name) #f)))

(define (runner language)
  (dynamic-require language #f)
  (dynamic-require 'racket/runtime-config #f)
  (lambda (arguments)
    (when (regexp-match? #rx"^-" (car arguments)) (end 1))
    (define program `(file ,(car arguments)))
    (current-command-line-arguments (list->vector (map string->immutable-string (cdr arguments))))
    (run-submodule program 'configure-runtime)
    (namespace-require program)
    (run-submodule program 'main)))

;; Compiling one file first loads the macros, and checks the libraries that every program stands on.
(define (builder language)
  (define compile-file ((dynamic-require 'compiler/private/cm-minimal 'make-caching-managed-compile-zo)))
  (define sample (build-path (find-system-path 'temp-dir) "sample.rkt"))
  (with-output-to-file sample
    (lambda () (printf "#lang ~a\n(define (f n) (for/sum ([i (in-range n)]) (when (> i 1) i)))" language)))
  (compile-file sample)
  (collect-garbage)
  (lambda (arguments)
    (unless (equal? (car arguments) "-l-") (end 1))
    (for-each compile-file (cdddr arguments))))

(module+ main
  (define-values (job language) (vector->values (current-command-line-arguments)))
  (define work ((if (equal? job "build") builder runner) (string->symbol language)))
  (collect-garbage 'minor)
  (wait-to-be-forked)
  (work (enter-run)))
