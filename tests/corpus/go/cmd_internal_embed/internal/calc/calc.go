package calc
import _ "embed"
//go:embed fmt.txt
var Format string
func Add(a,b int64) int64 {return a+b}
