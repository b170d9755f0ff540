package main
import ("bufio";"fmt";"os";"github.com/aluno/soma/internal/calc")
func main(){r:=bufio.NewReader(os.Stdin);var n,x,s int64;fmt.Fscan(r,&n);for ;n>0;n--{fmt.Fscan(r,&x);s=calc.Add(s,x)};fmt.Printf(calc.Format,s)}
