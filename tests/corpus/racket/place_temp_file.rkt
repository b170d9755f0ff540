#lang racket
(define (start) (place ch (place-channel-put ch (apply + (cdr (file->list (place-channel-get ch)))))))
(module+ test (require rackunit) (check-equal? (+ 1 2) 3))
(module+ main
  (define f (make-temporary-file))
  (display-to-file (port->string) f #:exists 'truncate)
  (displayln (place-channel-put/get (start) f))
  (delete-file f))
