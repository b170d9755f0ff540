from .core import total
input()
print(total(input()))
