name = input("Name: ")
age = int(input("Age: "))
print(f"{name} turns {age + 1} next.")
