/* Add up each letter's counts. The lines come sorted, so those of one letter are neighbours. */

#include <stdio.h>

int main(void) {
    char letter, current = 0;
    long long count, total = 0;
    while (scanf(" %c %lld", &letter, &count) == 2) {
        if (current && letter != current) {
            printf("%c\t%lld\n", current, total);
            total = 0;
        }
        current = letter;
        total += count;
    }
    if (current)
        printf("%c\t%lld\n", current, total);
    return !feof(stdin);
}
