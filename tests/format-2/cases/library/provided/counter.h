#ifndef COUNTER_H
#define COUNTER_H

void counter_add(int number);
/* The largest number added so far. At least one has been. */
int counter_largest(void);

#endif
