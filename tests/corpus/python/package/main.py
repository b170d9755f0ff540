from soma.total import total

input()
print(total(input().split()))
