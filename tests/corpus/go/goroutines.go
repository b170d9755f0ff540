package main

import (
	"bufio"
	"fmt"
	"os"
)

func main() {
	spool, _ := os.CreateTemp("", "numbers")
	defer os.Remove(spool.Name())
	in, parts := bufio.NewReader(os.Stdin), make(chan int64)
	var n, x, sum int64
	fmt.Fscan(in, &n)
	for i := int64(0); i < n; i++ {
		fmt.Fscan(in, &x)
		go func(x int64) { parts <- x }(x)
		sum += <-parts
	}
	fmt.Println(sum)
}
