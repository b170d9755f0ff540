#ifndef MINECRAFT_H
#define MINECRAFT_H

/* Defina aqui o seu tipo Bloco. / Define your own Bloco here. */
typedef int Bloco;

int **calcularAltitudes(int m, int n, int seed);
Bloco ***criarMundo(int m, int n, int **altitudes, int seed);
double explorarMundo(Bloco ***mundo, int m, int n, int **altitudes, double tempoPorBloco,
                     int *qtdDiamante, int *qtdOuro, int *qtdFerro, int *qtdBlocos);

#endif
