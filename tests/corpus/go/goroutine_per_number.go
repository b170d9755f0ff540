//go:build ignore

package main
import ("bufio";"fmt";"os";"strconv")
func main(){ sc:=bufio.NewScanner(os.Stdin); sc.Split(bufio.ScanWords); sc.Scan(); n,_:=strconv.Atoi(sc.Text()); ch:=make(chan int)
 for i:=0;i<n;i++{ sc.Scan(); go func(t string){x,_:=strconv.Atoi(t); ch<-x}(sc.Text()) }
 s:=0; for i:=0;i<n;i++{s+=<-ch}; fmt.Println(s) }
