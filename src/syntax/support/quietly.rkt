#lang racket/base
;; Keeps what a student's file prints, reads and exits out of the way while it loads.

(provide quietly giving-up)

;; Within `quietly`, ends its action, past any handler of the student's.
(define giving-up (make-parameter void))

;; Calls `action`. If that raises, exits or reads past `input`, calls `otherwise` with what it raised, or #f.
(define (quietly action input otherwise)
  (define typed (open-input-bytes input))
  (define nowhere (open-output-bytes))
  ((let/ec leave
     (define (give-up [raised #f]) (leave (lambda () (otherwise raised))))
     (define (read-into buffer)
       (define count (read-bytes-avail! buffer typed))
       (if (eof-object? count) (give-up) count))
     (parameterize ([current-output-port nowhere]
                    [current-error-port nowhere]
                    [current-input-port (make-input-port 'stdin read-into #f void)]
                    [giving-up give-up]
                    [exit-handler (lambda (status) (give-up))])
       (with-handlers ([(lambda (raised) #t) give-up])
         (call-with-values action (lambda results (lambda () (apply values results)))))))))
