#lang racket

;; racket resame.rkt TABULEIRO / BOARD

(define (resolver linhas)
  (error 'resolver "ainda não implementado / not written yet"))

(module+ main
  (resolver (file->lines (vector-ref (current-command-line-arguments) 0))))
