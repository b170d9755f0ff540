program Somatorio;
uses SysUtils;
{ Somatório }
var n, i: longint; x, soma: int64;
begin
  ReadLn(n);
  soma := 0;
  for i := 1 to n do begin Read(x); soma := soma + x end;
  WriteLn(IntToStr(soma))
end.
