number = int
