from multiprocessing import Pool

if __name__ == "__main__":
    input()
    numbers = list(map(int, input().split()))
    with Pool(4) as pool:
        print(sum(pool.map(sum, [numbers[i::4] for i in range(4)])))
