# -*- coding: cp1252 -*-
"""
Criado em março – autor: João
"""
import locale, getpass, logging
locale.setlocale(locale.LC_ALL, '')
logging.basicConfig(filename='execução.log', level=logging.INFO)
logging.info('usuário %s', getpass.getuser())
#%%
n = int(input())
números = [locale.atoi(x) for x in input().split()]
print(sum(números))
