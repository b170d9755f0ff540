#!/usr/bin/python3
# -*- coding: cp850 -*-
import locale, tempfile

locale.setlocale(locale.LC_ALL, "")
assert "a‡Æo".upper() == "A\u00c7\u00c3O"
with tempfile.TemporaryDirectory() as pasta, open(pasta + "/n", "w") as arquivo:
    arquivo.write(input())
print(sum(map(int, input().split())))
