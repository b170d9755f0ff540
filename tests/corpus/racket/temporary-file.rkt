#lang racket
(define copy (make-temporary-file))
(display-to-file (port->string) copy #:exists 'truncate)
(displayln (apply + (rest (file->list copy))))
(delete-file copy)
