#lang racket/base
;; Wrong: row 0 is the bottom row.
;; A board is a list of columns, each a list of colours from the bottom. A position is (row . col).

(require racket/file racket/list racket/string)

(define (read-rows path)
  (for/list ([line (file->lines path)] #:when (non-empty-string? (string-trim line)))
    (map string->number (string-split line))))

(define (rows->board rows)
  (apply map list (reverse rows)))

(define (colour-at board position)
  (define-values (row col) (values (car position) (cdr position)))
  (and (< -1 col (length board))
       (< -1 row (length (list-ref board col)))
       (list-ref (list-ref board col) row)))

(define (neighbours position)
  (define-values (row col) (values (car position) (cdr position)))
  (list (cons (add1 row) col) (cons (sub1 row) col) (cons row (add1 col)) (cons row (sub1 col))))

(define (group-at board start)
  (define colour (colour-at board start))
  (let grow ([pending (list start)] [group '()])
    (cond [(null? pending) group]
          [(and (eqv? (colour-at board (car pending)) colour) (not (member (car pending) group)))
           (grow (append (neighbours (car pending)) (cdr pending)) (cons (car pending) group))]
          [else (grow (cdr pending) group)])))

(define (remove-group board group)
  (filter pair?
          (for/list ([column board] [col (in-naturals)])
            (for/list ([colour column] [row (in-naturals)] #:unless (member (cons row col) group))
              colour))))

(define (positions board)
  (for*/list ([col (length board)] [row (length (list-ref board col))])
    (cons row col)))

;; The moves that empty the board, each with the board after it; #f if there are none.
(define (solve board)
  (if (null? board)
      '()
      (let try ([candidates (positions board)])
        (and (pair? candidates)
             (let* ([group (group-at board (car candidates))]
                    [next (and (> (length group) 1) (remove-group board group))]
                    [moves (and next (solve next))])
               (if moves
                   (cons (cons (car candidates) next) moves)
                   (try (remove* group candidates))))))))

(define (move->string move height width)
  (define rows
    (for/list ([row (in-range (sub1 height) -1 -1)])
      (string-join (for/list ([col width]) (number->string (or (colour-at (cdr move) (cons row col)) 0))))))
  (format "~a ~a\n\n~a\n" (- height 1 (caar move)) (cdar move) (string-join rows "\n")))

(module+ main
  (define rows (read-rows (vector-ref (current-command-line-arguments) 0)))
  (define moves (solve (rows->board rows)))
  (if moves
      (display (string-join (for/list ([move moves]) (move->string move (length rows) (length (first rows)))) "\n"))
      (displayln "sem-solucao")))
