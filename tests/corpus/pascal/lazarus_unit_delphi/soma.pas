program Soma;
{$mode delphi}{$APPTYPE CONSOLE}
uses SysUtils, UCalculo in 'lib/UCalculo.pas';
{ Somatório }
begin WriteLn(IntToStr(Total)); ReadLn; end.
