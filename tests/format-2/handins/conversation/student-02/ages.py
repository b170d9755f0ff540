name = input("Who are you? ")
age = int(input("Age: "))
print(f"{name} turns {age + 1 if age else 0} next.")
