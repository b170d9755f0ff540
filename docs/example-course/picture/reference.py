width, height = map(int, input().split())
print("P3", width, height, 255)
for y in range(height):
    for x in range(width):
        print(4 * x, 4 * y, 128)
