unit UCalculo;
{$mode delphi}
interface
function Total: Int64;
implementation
function Total: Int64;
var n,i: Integer; x: Int64;
begin Result:=0; ReadLn(n); for i:=1 to n do begin Read(x); Inc(Result,x) end end;
end.
