CFLAGS=-Iinclude -DMAXN=50000
soma: src/main.c src/vetor.c
	gcc $(CFLAGS) $^ -o $@
